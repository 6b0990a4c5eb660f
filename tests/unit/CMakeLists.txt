# Suites that call the host in their own process. Each runs anywhere, without the build tree.
add_library(test_support OBJECT support.c spins.c bodies.c clips.c synthetic_video.c contours.c lab.c
  counter_sim.c programs.c edge_values.c random_kernel.c tiffs.c)
target_link_libraries(test_support PUBLIC kernelscope_cli kernelscope_sims PkgConfig::CMOCKA)
add_kernels(test_support "${CMAKE_CURRENT_SOURCE_DIR}/kernels")
embed_files(test_support truth "${PROJECT_SOURCE_DIR}/assets" sample_path.csv)
file(GLOB simt_fixtures CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/tests/fixtures/simt" ../fixtures/simt/*)
embed_files(test_support simt "${PROJECT_SOURCE_DIR}/tests/fixtures/simt" ${simt_fixtures})

file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(path IN LISTS suites)
  get_filename_component(suite "${path}" NAME_WE)
  add_executable(${suite} "${path}")
  target_link_libraries(${suite} PRIVATE test_support kernelscope_all)
  add_test(NAME ${suite} COMMAND ${suite})
endforeach()
