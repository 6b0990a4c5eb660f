pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "Tests: off, as cmocka was not found")
  return()
endif()

add_subdirectory(unit)
add_subdirectory(end_to_end)
add_subdirectory(fuzz)

# The yardsticks for the CPU backends, built as anyone would build them.
foreach(name metropolis_loop gravity_loop)
  add_executable(${name} bench/${name}.c)
  target_compile_options(${name} PRIVATE -O2)
  target_link_libraries(${name} PRIVATE m)
endforeach()

add_executable(sort_speed bench/sort_speed.c)
target_link_libraries(sort_speed PRIVATE kernelscope_all)
