# Run by CPack. Adds the libraries that are loaded on first use, which dpkg-shlibdeps cannot see.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

foreach(library IN LISTS CPACK_BLOCKSMITH_LOADED_LIBRARIES)
  file(REAL_PATH "${library}" file)
  string(REGEX REPLACE "^/usr/" "*/" pattern "${file}") # dpkg knows some by /lib
  execute_process(COMMAND dpkg-query --search "${pattern}" OUTPUT_VARIABLE owner)
  if(NOT owner MATCHES "^([^: ]+):")
    message(FATAL_ERROR "No Debian package holds ${file}, so no .deb can depend on it")
  endif()
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${CMAKE_MATCH_1}")
endforeach()
