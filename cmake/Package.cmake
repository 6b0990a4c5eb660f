# The Debian package, which `cpack` makes in the build folder.
set(CPACK_GENERATOR DEB)
# Debian's form needs an address, and .invalid is the domain reserved for one that does not exist.
set(CPACK_PACKAGE_CONTACT "The Kernelscope developers <nobody@kernelscope.invalid>"
  CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "live pictures of GPU kernels at work")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Kernelscope runs simulations on CUDA, OpenCL or the CPU, and one key moves a
running simulation to another device or kernel. It is made for lectures, live
demos and reading, and can edit, inspect, compare and time your own kernels.

CUDA needs NVIDIA's driver and NVRTC, which are used if they are found. Without
them, CUDA C runs on a simulated GPU, which needs clang.")
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS # Whatever the umask.
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# Naming the component spares install_manifest.txt, which is root's after `sudo cmake --install`.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" "${PROJECT_NAME}" Unspecified /)
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/packaging/debian.cmake")

# dpkg-shlibdeps finds the libraries that are linked. These are the things loaded later: EGL for
# pictures without a display, an OpenGL driver, the typefaces, and an OpenCL driver.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libgl1-mesa-dri, fonts-inter, fonts-dejavu-core")
# simt needs clang and libclc. Every libclc-N provides libclc-x.y, and apt must be told which to take.
execute_process(COMMAND clang -dumpversion OUTPUT_VARIABLE clang_version ERROR_QUIET)
string(REGEX REPLACE "^([0-9]+).*" "libclc-\\1 | " libclc "${clang_version}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, clang, ${libclc}libclc-x.y")
# The last three build plug-ins.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, gcc, libglib2.0-dev")

include(CPack)
