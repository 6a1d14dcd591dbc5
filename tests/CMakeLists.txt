find_package(Catch2 REQUIRED)
list(APPEND CMAKE_MODULE_PATH "${Catch2_DIR}")
include(Catch)

# Tests spend their time in the code under test; optimising them only slows the build.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
blocksmith_unity(test_support)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # holds all of Catch2
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC Catch2::Catch2 blocksmith_system fmt::fmt)
target_compile_definitions(test_support PUBLIC CATCH_MAJOR_VERSION=${Catch2_VERSION_MAJOR})
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_ROOT=\"${PROJECT_SOURCE_DIR}\";BUILD_ROOT=\"${PROJECT_BINARY_DIR}\"")

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory("${folder}")
endforeach()
