# CPack: a tarball, and a .deb where the libraries are Debian's.

set(BLOCKSMITH_PACKAGE_KINDS TGZ)
if(EXISTS /etc/debian_version AND NOT BLOCKSMITH_CONDA)
  list(APPEND BLOCKSMITH_PACKAGE_KINDS DEB)
endif()

set(CPACK_GENERATOR ${BLOCKSMITH_PACKAGE_KINDS})
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME blocksmith)
set(CPACK_PACKAGE_FILE_NAME "blocksmith-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_CONTACT "The Blocksmith contributors" CACHE STRING "Who answers for the packages")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Blocksmith installs software on HPC clusters. It reads EasyBuild's easyconfigs
and shares its module trees, knows which tests are broken on which hardware,
and can say why it does each thing before it does it.")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, g++, git, lmod, make, patch")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, slurm-client")
get_property(CPACK_BLOCKSMITH_LOADED_LIBRARIES GLOBAL PROPERTY BLOCKSMITH_LOADED_LIBRARIES)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake")

include(CPack)
