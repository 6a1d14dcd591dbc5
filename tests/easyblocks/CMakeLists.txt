add_library(easyblock_test_support STATIC plan_of.cpp)
target_link_libraries(easyblock_test_support PUBLIC test_support PRIVATE blocksmith_engine)
add_dependencies(easyblock_test_support blocksmith)

# One program for each folder of easyblocks/.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM entries REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS entries)
  add_subdirectory(${folder})
endforeach()
