# How kernel files and other resources get into a program or a plug-in. KERNELSCOPE_KERNELS is
# the folder with the prelude and the shared headers.

find_program(GLIB_COMPILE_RESOURCES glib-compile-resources REQUIRED)

# embed_files(TARGET PREFIX FOLDER FILE...) builds the files, named relative to FOLDER, into TARGET.
# embedded_text("PREFIX/FILE") finds them.
function(embed_files target prefix folder)
  string(MD5 digest "${target} ${folder}")
  string(SUBSTRING "${digest}" 0 8 digest)
  set(name "embedded_${prefix}_${digest}")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}")
  list(TRANSFORM ARGN REPLACE "(.+)" "<file>\\1</file>" OUTPUT_VARIABLE entries)
  list(JOIN entries "" entries)
  file(GENERATE OUTPUT "${stem}.xml" CONTENT
    "<gresources><gresource prefix=\"/kernelscope/${prefix}\">${entries}</gresource></gresources>\n")
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE paths)
  add_custom_command(OUTPUT "${stem}.c"
    COMMAND "${GLIB_COMPILE_RESOURCES}" --generate-source --c-name "${name}"
            "--sourcedir=${folder}" "--target=${stem}.c" "${stem}.xml"
    DEPENDS "${stem}.xml" ${paths} VERBATIM)
  target_sources(${target} PRIVATE "${stem}.c")
endfunction()

# Kernels look at the same words as tiles and as single words, as they may on a GPU.
set(KERNEL_FLAGS -O3 -fno-math-errno -fno-strict-aliasing -Wno-shadow)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Regrouping sums and exclusive ors lengthens the chains that kernels have kept short.
  list(APPEND KERNEL_FLAGS -fno-tree-reassoc)
endif()
# One set for each KsCpuLevel. A sanitized build leaves them out, and so tests the portable code.
set(KERNEL_LEVELS 0)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT KERNELSCOPE_SANITIZE)
  set(KERNEL_LEVELS 0 1 2)
  set(KERNEL_FLAGS_1 -mavx2 -mfma -mbmi -mbmi2)
  set(KERNEL_FLAGS_2 ${KERNEL_FLAGS_1} -mavx512f -mavx512vl -mavx512bw -mavx512dq)
else()
  list(APPEND KERNEL_FLAGS -DKS_ONE_LEVEL)
endif()

function(compile_as_c target folder path symbol precision headers)
  foreach(level IN LISTS KERNEL_LEVELS)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/generated/${symbol}_${level}.c")
    add_custom_command(OUTPUT "${output}"
      COMMAND wrap_kernels "${output}" ${symbol} ${precision} "${path}" "${folder}"
              "${KERNELSCOPE_KERNELS}"
      DEPENDS wrap_kernels "${folder}/${path}" ${headers} VERBATIM)
    set(flags -DKS_LEVEL=${level} ${KERNEL_FLAGS} ${KERNEL_FLAGS_${level}})
    set_source_files_properties("${output}" PROPERTIES COMPILE_OPTIONS "${flags}")
    target_sources(${target} PRIVATE "${output}")
  endforeach()
endfunction()

# add_kernels(TARGET FOLDER) embeds every kernel file and header below FOLDER, for CUDA and OpenCL to
# build at run time, and compiles each NAME/FILE.cl as C into the KsProgram NAME_FILE_program. A file
# that includes real.h is compiled in both precisions.
function(add_kernels target folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.cl" "${folder}/*.h")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${folder}/*.h" "${KERNELSCOPE_KERNELS}/*.h")
  embed_files(${target} kernels "${folder}" ${files})
  list(FILTER files INCLUDE REGEX "\\.cl$")
  foreach(path IN LISTS files)
    string(REGEX REPLACE "\\.cl$" "_program" symbol "${path}")
    string(MAKE_C_IDENTIFIER "${symbol}" symbol)
    file(STRINGS "${folder}/${path}" uses_real REGEX "^#include \"real.h\"")
    if(uses_real)
      compile_as_c(${target} "${folder}" "${path}" ${symbol} fp32 "${headers}")
      compile_as_c(${target} "${folder}" "${path}" ${symbol}_fp64 fp64 "${headers}")
    else()
      compile_as_c(${target} "${folder}" "${path}" ${symbol} single "${headers}")
    endif()
  endforeach()
endfunction()
