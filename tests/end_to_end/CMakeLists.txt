# These suites start the kernelscope that lies beside them, and see only what a user would.
add_library(end_to_end_support STATIC process.c results.c bodies.c flags.c sketches.c)
target_link_libraries(end_to_end_support PUBLIC PkgConfig::CMOCKA PkgConfig::GLIB PkgConfig::JANSSON
  PkgConfig::PNG PkgConfig::ZIP PkgConfig::DRAWING m)
target_compile_definitions(end_to_end_support PUBLIC _GNU_SOURCE
  FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")

function(add_end_to_end_suite name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE end_to_end_support ${ARGN})
  add_dependencies(test_${name} kernelscope)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500 LABELS end_to_end)
endfunction()

foreach(name command_line errors oclgrind nbody nbody_files nbody_pictures video snake
    sketch faults compare plugin install sweep scenes tours recording own_files json_faults
    sketch_guesses other_machines old_code simt check profile trace sketch_control tables
    exact_steps programs capture grade lessons)
  add_end_to_end_suite(${name})
endforeach()
set_tests_properties(oclgrind PROPERTIES COST 1000) # The longest goes first.
add_executable(opencl_program opencl_program.c)
target_link_libraries(opencl_program PRIVATE PkgConfig::OPENCL)
# It stands for a user's program, whose crash is to be a plain signal.
set_target_properties(opencl_program PROPERTIES LINK_OPTIONS "")
target_compile_options(opencl_program PRIVATE -fno-sanitize=all)
add_dependencies(test_capture opencl_program)
add_library(eager_library MODULE eager_library.c)
target_link_libraries(eager_library PRIVATE Threads::Threads)
add_dependencies(test_command_line eager_library)

find_path(OPENCL_LAYER_HEADERS CL/cl_layer.h HINTS ${OPENCL_INCLUDE_DIRS})
if(OPENCL_LAYER_HEADERS)
  add_library(faulty_driver MODULE faulty_driver.c)
  target_include_directories(faulty_driver SYSTEM PRIVATE "${OPENCL_LAYER_HEADERS}")
  target_link_libraries(faulty_driver PRIVATE PkgConfig::GLIB)
  add_dependencies(test_other_machines faulty_driver)
endif()

pkg_check_modules(X11 IMPORTED_TARGET x11 gl)
if(NOT X11_FOUND)
  message(STATUS "Window tests: off, as the X11 and OpenGL headers were not found")
  return()
endif()
add_library(end_to_end_desktop STATIC desktop.c)
target_link_libraries(end_to_end_desktop PUBLIC end_to_end_support PkgConfig::X11)
foreach(name window sharing nbody_window video_window snake_window debug_window dense
    presenting trace_window program_window course_window monkey)
  add_end_to_end_suite(${name} end_to_end_desktop)
  if(DEFINED ENV{KERNELSCOPE_TEST_DISPLAY}) # A display has only one keyboard.
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK display)
  endif()
endforeach()

if(OPENCL_LAYER_HEADERS)
  add_library(stand_in_driver MODULE stand_in_driver.c)
  target_include_directories(stand_in_driver SYSTEM PRIVATE "${OPENCL_LAYER_HEADERS}")
  target_link_libraries(stand_in_driver PRIVATE PkgConfig::X11)
  add_dependencies(test_sharing stand_in_driver)
endif()
