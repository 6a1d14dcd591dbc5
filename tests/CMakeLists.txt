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

foreach(folder IN ITEMS docs fixtures fuzz package)
  add_subdirectory(${folder})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER sources EXCLUDE REGEX "^(support|fixtures|fuzz|package)/")
list(APPEND sources fuzz/replay_test.cpp)
if(BLOCKSMITH_UNITY)
  # Each unit costs the compiler and clang-tidy ten seconds before its first test, so a release has only five. They go by
  # name, so that a new file changes only one.
  set(names "")
  foreach(source IN LISTS sources)
    string(REGEX MATCH "^[^/]*" name "${source}")
    if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT name MATCHES "^(easyblocks|end_to_end)$")
      set(name a_to_h)
      if(source MATCHES "^[i-r]")
        set(name i_to_r)
      elseif(source MATCHES "^[s-z]")
        set(name s_to_z)
      endif()
    endif()
    list(APPEND names ${name})
    list(APPEND sources_of_${name} ${source})
  endforeach()
  list(REMOVE_DUPLICATES names)
  set(sources "")
  foreach(name IN LISTS names)
    blocksmith_unit(unit ${name}_tests ${sources_of_${name}})
    list(APPEND sources "${unit}")
  endforeach()
endif()

find_package(rapidcheck REQUIRED)
add_executable(blocksmith_tests ${sources})
target_link_libraries(blocksmith_tests PRIVATE test_support fuzz_targets blocksmith_workflow rapidcheck)
add_dependencies(blocksmith_tests blocksmith fixture_programs)
catch_discover_tests(blocksmith_tests PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
