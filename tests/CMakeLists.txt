pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "Tests: off, as cmocka was not found")
  return()
endif()

add_subdirectory(unit)
add_subdirectory(end_to_end)

# The yardstick for the CPU backends, built as anyone would build it.
add_executable(metropolis_loop bench/metropolis_loop.c)
target_compile_options(metropolis_loop PRIVATE -O2)
target_link_libraries(metropolis_loop PRIVATE m)
