cmake_minimum_required(VERSION 3.19)
project(kernelscope VERSION 0.2.0 LANGUAGES C)

option(KERNELSCOPE_CUDA "Build the CUDA backend if the toolkit's headers are found" ON)
option(KERNELSCOPE_TESTS "Build the tests if cmocka is found" ON)
option(KERNELSCOPE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KERNELSCOPE_FUZZ "Build the fuzzer too, which needs Clang, and use the sanitizers" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla -Wno-missing-field-initializers)
if(KERNELSCOPE_FUZZ)
  set(KERNELSCOPE_SANITIZE ON)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(KERNELSCOPE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
    -O1 -g1)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET gio-2.0>=2.68 gmodule-no-export-2.0)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)
pkg_check_modules(DRAWING REQUIRED IMPORTED_TARGET glew pangocairo)
pkg_check_modules(SDL REQUIRED IMPORTED_TARGET sdl2)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET
  libavformat>=59 libavcodec libavfilter libavdevice libavutil)
pkg_check_modules(STILLS REQUIRED IMPORTED_TARGET libtiff-4>=4.5 lcms2 libjpeg)
find_library(CSV_LIBRARY csv REQUIRED) # It has no pkg-config file.
set(KERNELSCOPE_KERNELS "${PROJECT_SOURCE_DIR}/kernels")
include(cmake/Kernels.cmake)

# Sims and kernels see the sim header and nothing else of the host.
file(GLOB sim_sources CONFIGURE_DEPENDS sims/*/*.c)
add_library(kernelscope_sims OBJECT ${sim_sources})
target_include_directories(kernelscope_sims PUBLIC app/include kernels sims)
target_link_libraries(kernelscope_sims PRIVATE PkgConfig::GLIB PkgConfig::JANSSON)
add_kernels(kernelscope_sims "${PROJECT_SOURCE_DIR}/kernels")
embed_files(kernelscope_sims kernels "${PROJECT_SOURCE_DIR}/app/include" kernelscope/arguments.h)

add_subdirectory(app)
include(cmake/Install.cmake)

if(KERNELSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
