# Lowest first: a folder includes only folders before it.
foreach(layer IN ITEMS sdk system document settings host recipe sources toolchain suites plugins store lmod resolve
                       rules plan report engine tree schedule forge cluster workflow cli)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt")
    add_subdirectory(${layer})
  endif()
endforeach()
