cmake_minimum_required(VERSION 3.19)
project(kernelscope VERSION 0.1.0 LANGUAGES C)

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
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  sdl2 glew OpenCL pangocairo libpng libzip jansson)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET
  libavformat>=59 libavcodec libavfilter libavdevice libavutil)
find_library(CSV_LIBRARY csv REQUIRED) # It has no pkg-config file.
set(KERNELSCOPE_KERNELS "${PROJECT_SOURCE_DIR}/kernels")
include(cmake/Kernels.cmake)

# The part that reads kernel source. The build needs it too, to wrap kernels for the CPU.
add_library(kernelscope_source STATIC
  app/base/error.c app/base/fault.c app/base/system.c app/base/text.c app/base/types.c app/base/values.c
  app/device/dialect.c app/device/formals.c app/device/macros.c app/device/source.c app/device/tokens.c)
target_include_directories(kernelscope_source PUBLIC app app/include)
target_link_libraries(kernelscope_source PUBLIC PkgConfig::GLIB m)
add_executable(wrap_kernels app/device/wrap_kernels.c)
target_link_libraries(wrap_kernels PRIVATE kernelscope_source)

# Sims and kernels see the sim header and nothing else of the host.
file(GLOB sim_sources CONFIGURE_DEPENDS sims/*.c sims/*/*.c)
add_library(kernelscope_sims OBJECT ${sim_sources})
target_include_directories(kernelscope_sims PUBLIC app/include kernels sims)
target_link_libraries(kernelscope_sims PRIVATE PkgConfig::GLIB PkgConfig::JANSSON)
add_kernels(kernelscope_sims "${PROJECT_SOURCE_DIR}/kernels")
embed_files(kernelscope_sims kernels "${PROJECT_SOURCE_DIR}/app/include" kernelscope/arguments.h)

file(GLOB host_sources CONFIGURE_DEPENDS app/cli/*.c app/debug/*.c app/engine/*.c app/guest/*.c
  app/io/*.c app/media/*.c app/render/*.c app/show/*.c app/sweep/*.c app/ui/*.c app/device/opencl*.c)
add_library(kernelscope_host OBJECT ${host_sources} app/base/progress.c app/base/statistics.c
  app/device/cache.c app/device/catalog.c app/device/cpu.c app/device/cpu_team.c
  app/device/device.c app/device/edition.c app/device/programs.c)
target_include_directories(kernelscope_host PUBLIC sims kernels)
target_compile_definitions(kernelscope_host PUBLIC
  KERNELSCOPE_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(kernelscope_host PUBLIC
  kernelscope_source PkgConfig::LIBRARIES PkgConfig::FFMPEG "${CSV_LIBRARY}" Threads::Threads)
file(GLOB shaders CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/shaders" shaders/*)
embed_files(kernelscope_host shaders "${PROJECT_SOURCE_DIR}/shaders" ${shaders})

file(GLOB thumbnails CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/assets" assets/gallery/*.jpg)
embed_files(kernelscope_host assets "${PROJECT_SOURCE_DIR}/assets" sample.mp4 cell.png iris.csv
  waifu2x/sample.png waifu2x/double.bin waifu2x/denoise.bin ${thumbnails})
file(GLOB tours CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/assets/tours" assets/tours/*.ini)
embed_files(kernelscope_host tours "${PROJECT_SOURCE_DIR}/assets/tours" ${tours})

file(GLOB_RECURSE sketches CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/sketches" sketches/*)
embed_files(kernelscope_host sketches "${PROJECT_SOURCE_DIR}/sketches" ${sketches})

# Only the toolkit's headers are needed. The driver and NVRTC are loaded when the program runs.
if(KERNELSCOPE_CUDA)
  find_path(CUDA_HEADERS nvrtc.h HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda
    PATH_SUFFIXES include)
endif()
if(KERNELSCOPE_CUDA AND CUDA_HEADERS)
  message(STATUS "CUDA backend: on, with the headers in ${CUDA_HEADERS}")
  get_filename_component(cuda_libraries "${CUDA_HEADERS}/../lib64" ABSOLUTE)
  target_sources(kernelscope_host PRIVATE app/device/cuda.c app/device/nvrtc_build.c)
  target_include_directories(kernelscope_host SYSTEM PRIVATE "${CUDA_HEADERS}")
  target_compile_definitions(kernelscope_host PUBLIC
    CUDA_LIBRARY_DIR="${cuda_libraries}" CUDA_INCLUDE_DIR="${CUDA_HEADERS}")
else()
  message(STATUS "CUDA backend: off")
  target_sources(kernelscope_host PRIVATE app/device/cuda_missing.c)
endif()

if(KERNELSCOPE_SANITIZE)
  target_sources(kernelscope_host PRIVATE tests/sanitizer_options.c)
endif()

add_executable(kernelscope app/main.c)
target_link_libraries(kernelscope PRIVATE kernelscope_host kernelscope_sims)
# Plug-ins call what sim.h declares. Any other name could clash with a driver's.
target_link_options(kernelscope PRIVATE "LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/cmake/exports.list")
include(cmake/Install.cmake)

if(KERNELSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
