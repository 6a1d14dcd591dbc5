find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
blocksmith_layer(sources FORMATS checksum_format.cpp git_config.cpp USES document LIBRARIES ZLIB::ZLIB)

# libcurl and libarchive bring dozens of libraries with them, so they are loaded on first use instead of linked:
# from the folder where they were found, or else by their sonames.
get_target_property(curl_library CURL::libcurl LOCATION)
get_target_property(curl_headers CURL::libcurl INTERFACE_INCLUDE_DIRECTORIES)
blocksmith_loads(CURL_FOLDER "${curl_library}")
blocksmith_loads(LIBARCHIVE_FOLDER "${LibArchive_LIBRARY}")
target_include_directories(${library} SYSTEM PRIVATE ${curl_headers} ${LibArchive_INCLUDE_DIRS})
