# The kinds of target. The build folder is laid out like an installation, so the program finds its files the same
# way in both.

find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12) # whose fmt/core.h no longer gives fmt::format unasked
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()

# blocksmith_layer(NAME [SUBFOLDERS name...] [USES layer...] [LIBRARIES target...])
# One folder of src/. It may include the layers that it uses, and theirs; the build fails on any other.
# Each of SUBFOLDERS may include those before it.
function(blocksmith_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SUBFOLDERS;USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

  set(visible ${name})
  foreach(used IN LISTS layer_USES)
    get_target_property(below blocksmith_${used} BLOCKSMITH_VISIBLE_LAYERS)
    list(APPEND visible ${below})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  list(JOIN visible "," visible_text)
  list(JOIN layer_SUBFOLDERS "," order)
  set(script "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake")
  add_custom_command(OUTPUT includes.checked DEPENDS ${sources} "${script}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}" "-DVISIBLE=${visible_text}"
            "-DORDER=${order}" -P "${script}"
    COMMAND "${CMAKE_COMMAND}" -E touch includes.checked
    COMMENT "Checking the includes of ${name}")

  list(TRANSFORM layer_USES PREPEND blocksmith_)
  add_library(blocksmith_${name} STATIC ${sources} includes.checked)
  set_target_properties(blocksmith_${name} PROPERTIES BLOCKSMITH_VISIBLE_LAYERS "${visible}")
  target_include_directories(blocksmith_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(blocksmith_${name} PUBLIC ${layer_USES} PRIVATE fmt::fmt ${layer_LIBRARIES})
endfunction()

# blocksmith_loads(LAYER MACRO LIBRARY)
# The layer loads the file LIBRARY on first use instead of linking it, from the folder that MACRO names. No tool can
# see that in the program, so the packages learn of it here.
function(blocksmith_loads layer macro library)
  cmake_path(GET library PARENT_PATH folder)
  if(BLOCKSMITH_CONDA)
    set(folder "$ORIGIN/../lib/blocksmith/runtime") # see Runtime.cmake
  endif()
  target_compile_definitions(blocksmith_${layer} PRIVATE "${macro}=\"${folder}\"")
  set_property(GLOBAL APPEND PROPERTY BLOCKSMITH_LOADED_LIBRARIES "${library}")
endfunction()

# blocksmith_tests(NAME [USES layer...] [LIBRARIES target...])
# One folder of tests/, as the program NAME_tests. Each TEST_CASE becomes a CTest test.
function(blocksmith_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(TRANSFORM tests_USES PREPEND blocksmith_)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(${name}_tests PRIVATE test_support ${tests_USES} ${tests_LIBRARIES})
  catch_discover_tests(${name}_tests TEST_PREFIX "${name}: " PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

# blocksmith_plugin(NAME FOLDER SOURCE...)
# A plugin, as FOLDER/NAME.so. It sees the SDK and nothing else of src/.
function(blocksmith_plugin name folder)
  add_library(${name}_plugin MODULE ${ARGN})
  set_target_properties(${name}_plugin PROPERTIES
    CXX_STANDARD 17 PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${folder}")
  target_link_libraries(${name}_plugin PRIVATE blocksmith_sdk)
  target_link_options(${name}_plugin PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/sdk/exports.map")
endfunction()
