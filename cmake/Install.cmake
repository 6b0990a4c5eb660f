# What `cmake --install` installs. Kernels, shaders and samples are inside the program.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The program, and all that a plug-in is built against.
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
install(DIRECTORY kernels/prelude kernels/lib DESTINATION "${kernels_folder}")
install(FILES ${shared_kernel_headers} DESTINATION "${kernels_folder}")
install(FILES "${package_file}" cmake/Kernels.cmake DESTINATION "${package_folder}")
install(DIRECTORY plugin_template DESTINATION "${CMAKE_INSTALL_DATADIR}/kernelscope")

# What the desktop, man and bash look for.
install(FILES packaging/kernelscope.desktop DESTINATION "${CMAKE_INSTALL_DATADIR}/applications")
install(FILES packaging/kernelscope.svg
  DESTINATION "${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps")
install(FILES packaging/kernelscope.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES packaging/completion.bash RENAME kernelscope
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")

# The manual and the sources that it links to, laid out as they are here so that the links hold.
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs kernels lessons puzzles runtime sims sketches plugin_template TYPE DOC)
install(DIRECTORY app/include DESTINATION "${CMAKE_INSTALL_DOCDIR}/app")
file(GLOB_RECURSE readable_assets CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  assets/*.md assets/*.ini)
foreach(asset IN LISTS readable_assets)
  get_filename_component(folder "${asset}" DIRECTORY)
  install(FILES "${asset}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/${folder}")
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/Package.cmake")
