add_library(fuzz_targets OBJECT targets.c seeds.c)
target_link_libraries(fuzz_targets PUBLIC kernelscope_host kernelscope_sims)

add_executable(test_parsers test_parsers.c)
target_link_libraries(test_parsers PRIVATE fuzz_targets kernelscope_host kernelscope_sims PkgConfig::CMOCKA)
add_test(NAME test_parsers COMMAND test_parsers)

# Every build compiles this, so that the linters see it. Only Clang can link it.
add_library(fuzz_entry OBJECT fuzz.c)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)
if(KERNELSCOPE_FUZZ)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_entry fuzz_targets kernelscope_host kernelscope_sims)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
