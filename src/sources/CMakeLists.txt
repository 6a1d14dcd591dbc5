find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
blocksmith_layer(sources USES document LIBRARIES ZLIB::ZLIB)

# libcurl and libarchive bring dozens of libraries with them, so they are loaded on first use instead of linked:
# from the folder where they were found, or else by their sonames.
get_target_property(curl_library CURL::libcurl LOCATION)
cmake_path(GET curl_library PARENT_PATH curl_folder)
cmake_path(GET LibArchive_LIBRARY PARENT_PATH archive_folder)
target_include_directories(blocksmith_sources SYSTEM PRIVATE
  $<TARGET_PROPERTY:CURL::libcurl,INTERFACE_INCLUDE_DIRECTORIES> ${LibArchive_INCLUDE_DIRS})
target_compile_definitions(blocksmith_sources PRIVATE
  "CURL_FOLDER=\"${curl_folder}\"" "LIBARCHIVE_FOLDER=\"${archive_folder}\"")
