# The host's layers, from the bottom up. Each is a folder and a target, and may use only those before
# it. tools/check_layers.py reads this list, and docs/architecture.md explains it.
set(layers base io compile simt media device core debug user session render ui sweep cli)

set(programs cli/main.c compile/wrap_kernels.c)
set(cuda_sources compile/nvrtc_build.c device/cuda.c device/cuda_arguments.c device/cuda_driver.c device/cuda_graph.c)
set(no_cuda_sources compile/nvrtc_missing.c device/cuda_missing.c)

foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${layer}/*.c)
  list(REMOVE_ITEM sources ${programs} ${cuda_sources} ${no_cuda_sources})
  add_library(kernelscope_${layer} OBJECT ${sources})
  target_link_libraries(kernelscope_${layer} PUBLIC ${layer_below})
  set(layer_below kernelscope_${layer})
  list(APPEND objects $<TARGET_OBJECTS:kernelscope_${layer}>)
endforeach()

# What each layer adds. The layers above it inherit that.
target_include_directories(kernelscope_base PUBLIC . include)
target_compile_definitions(kernelscope_base PUBLIC KERNELSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(kernelscope_base PUBLIC PkgConfig::GLIB Threads::Threads m)
target_link_libraries(kernelscope_io PUBLIC PkgConfig::PNG PkgConfig::ZIP "${CSV_LIBRARY}")
target_link_libraries(kernelscope_media PUBLIC PkgConfig::FFMPEG PkgConfig::STILLS)
target_link_libraries(kernelscope_device PUBLIC PkgConfig::OPENCL)
target_compile_definitions(kernelscope_device PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_include_directories(kernelscope_core PUBLIC "${KERNELSCOPE_KERNELS}")
target_include_directories(kernelscope_user PUBLIC "${PROJECT_SOURCE_DIR}/runtime")
target_link_libraries(kernelscope_user PUBLIC PkgConfig::JANSSON ${CMAKE_DL_LIBS})
target_link_libraries(kernelscope_render PUBLIC PkgConfig::DRAWING)
target_link_libraries(kernelscope_ui PUBLIC PkgConfig::SDL)
target_compile_definitions(kernelscope_cli PRIVATE OPENCL_LIBRARY_DIR="${OPENCL_LIBDIR}")

# simt's loops over a warp's lanes are to become vector instructions, and its arithmetic must round
# exactly where PTX says, in any rounding mode. A register holds floats and integers in turn.
target_compile_options(kernelscope_simt PRIVATE
  -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=off -fno-strict-aliasing)

# Only the toolkit's headers are needed. The driver and NVRTC are loaded when the program runs.
if(KERNELSCOPE_CUDA)
  find_path(CUDA_HEADERS nvrtc.h HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda
    PATH_SUFFIXES include)
endif()
if(KERNELSCOPE_CUDA AND CUDA_HEADERS)
  message(STATUS "CUDA backend: on, with the headers in ${CUDA_HEADERS}")
  get_filename_component(cuda_libraries "${CUDA_HEADERS}/../lib64" ABSOLUTE)
  target_sources(kernelscope_compile PRIVATE compile/nvrtc_build.c)
  target_sources(kernelscope_device PRIVATE device/cuda.c device/cuda_arguments.c device/cuda_driver.c device/cuda_graph.c)
  target_include_directories(kernelscope_compile SYSTEM PUBLIC "${CUDA_HEADERS}")
  target_compile_definitions(kernelscope_compile PUBLIC
    CUDA_LIBRARY_DIR="${cuda_libraries}" CUDA_INCLUDE_DIR="${CUDA_HEADERS}")
else()
  message(STATUS "CUDA backend: off")
  target_sources(kernelscope_compile PRIVATE compile/nvrtc_missing.c)
  target_sources(kernelscope_device PRIVATE device/cuda_missing.c)
endif()

# The files that are built into the program.
function(embed_folder target folder prefix)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/${folder}/" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/${folder}" ${patterns})
  embed_files(${target} ${prefix} "${PROJECT_SOURCE_DIR}/${folder}" ${files})
endfunction()
embed_folder(kernelscope_compile assets assets kernel_digests.txt)
embed_folder(kernelscope_compile runtime runtime *)
embed_folder(kernelscope_compile lessons lessons *)
embed_folder(kernelscope_core assets assets *.mp4 *.png iris.csv *.bin gallery/*.jpg)
embed_folder(kernelscope_user puzzles puzzles *)
embed_folder(kernelscope_session assets/tours tours *.ini)
embed_folder(kernelscope_render shaders shaders *)
embed_folder(kernelscope_cli sketches sketches *)

# `capture` puts this library into the user's OpenCL program, which has no sanitizer.
add_library(kernelscope_layer MODULE ../runtime/capture_opencl.c)
set_target_properties(kernelscope_layer PROPERTIES LINK_OPTIONS -s)
target_compile_options(kernelscope_layer PRIVATE -fno-sanitize=all)
target_include_directories(kernelscope_layer PRIVATE ${OPENCL_INCLUDE_DIRS})
target_link_libraries(kernelscope_layer PRIVATE Threads::Threads)
add_dependencies(kernelscope_cli kernelscope_layer)
embed_files(kernelscope_cli layer "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}" libkernelscope_layer.so)

if(KERNELSCOPE_SANITIZE)
  target_sources(kernelscope_cli PRIVATE "${PROJECT_SOURCE_DIR}/tests/sanitizer_options.c")
endif()

# All of the program but its main(), for the tests to link too.
add_library(kernelscope_all INTERFACE)
target_sources(kernelscope_all INTERFACE ${objects} $<TARGET_OBJECTS:kernelscope_sims>)
target_link_libraries(kernelscope_all INTERFACE kernelscope_cli)

add_executable(kernelscope cli/main.c)
target_link_libraries(kernelscope PRIVATE kernelscope_all)
# Plug-ins call what sim.h declares. Any other name could clash with a driver's.
target_link_options(kernelscope PRIVATE "LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/cmake/exports.list")

# The build runs this to turn each kernel file into C for the `cpu` backend.
add_executable(wrap_kernels compile/wrap_kernels.c
  $<TARGET_OBJECTS:kernelscope_base> $<TARGET_OBJECTS:kernelscope_io>)
target_link_libraries(wrap_kernels PRIVATE kernelscope_compile)
