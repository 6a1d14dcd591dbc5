# Shipped data: linked into the build folder, copied by `cmake --install`.

set(data_folder "${PROJECT_BINARY_DIR}/share/blocksmith")
file(MAKE_DIRECTORY "${data_folder}")
foreach(folder IN ITEMS configs hooks modules src/sdk)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${data_folder}/${name}" SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/blocksmith USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE)
endforeach()

# In a folder of its own, so that `module use` shows nothing else.
install(FILES modules/blocksmith.lua DESTINATION share/modulefiles/blocksmith RENAME ${PROJECT_VERSION}.lua
        COMPONENT modulefile)
