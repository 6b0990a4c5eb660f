# Adds what Debian's policy asks of a package. CPack runs this on the staged files.
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
set(doc "${share}/doc/kernelscope")

configure_file("${CMAKE_CURRENT_LIST_DIR}/copyright" "${doc}/copyright" COPYONLY)

set(ENV{LC_ALL} C)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${doc}/changelog" "kernelscope (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Built from source. The history of changes is in the Git repository.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")

set(added "${doc}/copyright" "${doc}/changelog")
file(CHMOD ${added} PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
execute_process(COMMAND gzip --best --no-name "${doc}/changelog" "${share}/man/man1/kernelscope.1"
  COMMAND_ERROR_IS_FATAL ANY)
