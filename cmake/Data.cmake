# Shipped data: linked into the build folder, copied by `cmake --install`.

set(data_folder "${PROJECT_BINARY_DIR}/share/blocksmith")
file(MAKE_DIRECTORY "${data_folder}")
foreach(folder IN ITEMS configs hooks modules python src/sdk)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${data_folder}/${name}" SYMBOLIC)
endforeach()

# With permissions of their own, since those of the checkout follow its owner's umask.
install(DIRECTORY configs hooks modules python src/sdk DESTINATION share/blocksmith
        REGEX "/configs/demo$|/(examples|sdk)/CMakeLists.txt$|/__pycache__$" EXCLUDE
        REGEX "/configs/scripts/[^/]+$"
          PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Laid out as in the checkout, so that their links hold.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/blocksmith)
install(DIRECTORY docs DESTINATION share/doc/blocksmith)

# In a folder of its own, so that `module use` shows nothing else.
install(FILES modules/blocksmith.lua DESTINATION share/modulefiles/blocksmith RENAME ${PROJECT_VERSION}.lua
        COMPONENT modulefile)
