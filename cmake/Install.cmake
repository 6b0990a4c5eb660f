# The program, and all that a plug-in is built against.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(kernels_folder "${CMAKE_INSTALL_DATADIR}/kernelscope/kernels")
set(tools_folder "${CMAKE_INSTALL_LIBEXECDIR}/kernelscope")
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Kernelscope")
set(package_file "${PROJECT_BINARY_DIR}/generated/KernelscopeConfig.cmake")
configure_package_config_file(cmake/KernelscopeConfig.cmake.in "${package_file}"
  INSTALL_DESTINATION "${package_folder}"
  PATH_VARS kernels_folder tools_folder CMAKE_INSTALL_INCLUDEDIR)

file(GLOB shared_kernel_headers CONFIGURE_DEPENDS kernels/*.h)
install(TARGETS kernelscope)
install(TARGETS wrap_kernels DESTINATION "${tools_folder}")
install(DIRECTORY app/include/kernelscope TYPE INCLUDE)
install(DIRECTORY kernels/prelude DESTINATION "${kernels_folder}")
install(FILES ${shared_kernel_headers} DESTINATION "${kernels_folder}")
install(FILES "${package_file}" cmake/Kernels.cmake DESTINATION "${package_folder}")
install(DIRECTORY plugin_template DESTINATION "${CMAKE_INSTALL_DATADIR}/kernelscope")
