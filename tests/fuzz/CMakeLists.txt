add_library(fuzz_targets OBJECT targets.c seeds.c)
target_include_directories(fuzz_targets PRIVATE ../unit)
target_link_libraries(fuzz_targets PUBLIC kernelscope_cli kernelscope_sims)

foreach(suite test_parsers test_limits)
  add_executable(${suite} ${suite}.c)
  target_include_directories(${suite} PRIVATE ../unit)
  target_link_libraries(${suite} PRIVATE fuzz_targets test_support kernelscope_all)
  add_test(NAME ${suite} COMMAND ${suite})
endforeach()

# Every build compiles this, so that the linters see it. Only Clang can link it.
add_library(fuzz_entry OBJECT fuzz.c)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)
if(KERNELSCOPE_FUZZ)
  add_executable(fuzz ../unit/tiffs.c)
  target_link_libraries(fuzz PRIVATE fuzz_entry fuzz_targets kernelscope_all)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
