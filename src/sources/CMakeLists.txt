find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
blocksmith_layer(sources FORMATS checksum_format.cpp git_config.cpp USES document LIBRARIES ZLIB::ZLIB)

# libcurl and libarchive bring dozens of libraries with them, so they are loaded on first use instead of linked:
# from the folder where they were found, or else by their sonames.
get_target_property(curl_library CURL::libcurl LOCATION)
blocksmith_loads(sources CURL_FOLDER "${curl_library}")
blocksmith_loads(sources LIBARCHIVE_FOLDER "${LibArchive_LIBRARY}")
target_include_directories(blocksmith_sources SYSTEM PRIVATE
  $<TARGET_PROPERTY:CURL::libcurl,INTERFACE_INCLUDE_DIRECTORIES> ${LibArchive_INCLUDE_DIRS})
