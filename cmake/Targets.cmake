# The kinds of target. The build folder is laid out like an installation, so the program finds its files the same
# way in both.

find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12) # whose fmt/core.h no longer gives fmt::format unasked
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()

# Compiles the target's sources as one unit, since most of a file's time goes into templates that others have too.
# Other builds than Release are for editing, so each subdirectory is a unit. -DBLOCKSMITH_UNITY=OFF gives each file a
# command of its own, as editors want.
function(blocksmith_unity target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    if(CMAKE_BUILD_TYPE STREQUAL "Release")
      set(folder ${target})
    endif()
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${folder}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BLOCKSMITH_UNITY} UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

# blocksmith_optimise(TARGET LEVEL), in a release. Each level compiles about a quarter faster than the one before it.
#   fully     where reading and planning spend their time. A large unit would reach GCC's usual limit on inlining
#             before the moves of strings are inlined.
#   usually   -O2
#   lightly   for code that spends its time in calls of other code
#   barely    for code that runs little, or mostly waits for a disk or a server
function(blocksmith_optimise target level)
  set(fully $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=150>)
  set(usually "")
  set(lightly -O1)
  set(barely -Og)
  target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:${${level}}>")
endfunction()

# Checks the current directory against three lists: see blocksmith_layer(). It is a target of its own, since a layer's
# own rule would make it wait for all the layers below before it compiles.
add_custom_target(layers_checked ALL)
function(blocksmith_check_folder visible order formats)
  set_property(DIRECTORY PROPERTY BLOCKSMITH_VISIBLE_LAYERS ${visible})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  foreach(list IN ITEMS visible order formats)
    list(JOIN ${list} "," ${list})
  endforeach()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  set(script "${PROJECT_SOURCE_DIR}/cmake/CheckLayer.cmake")
  add_custom_command(OUTPUT layer.checked DEPENDS ${sources} "${script}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}" "-DVISIBLE=${visible}" "-DORDER=${order}"
            "-DFORMATS=${formats}" -P "${script}"
    COMMAND "${CMAKE_COMMAND}" -E touch layer.checked
    COMMENT "Checking the layer ${name}")
  add_custom_target(${name}_checked DEPENDS layer.checked)
  add_dependencies(layers_checked ${name}_checked)
endfunction()

# blocksmith_library(NAME LEVEL LAYER...)
# Neighbouring folders of src/ as one library, and so as one unit. Each of them finds its target in `library`.
function(blocksmith_library name level)
  set(library ${name}_layers)
  add_library(${library} STATIC)
  target_include_directories(${library} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  foreach(layer IN LISTS ARGN)
    add_subdirectory(${layer})
  endforeach()
  blocksmith_unity(${library})
  blocksmith_optimise(${library} ${level})
endfunction()

# blocksmith_layer(NAME [SUBFOLDERS name...] [FORMATS file...] [USES layer...] [LIBRARIES target...])
# One folder of src/, linked as blocksmith_NAME. It may include the layers that it uses, and theirs; the build fails on
# any other.
# Each of SUBFOLDERS may include those before it; "." is the folder itself.
# FORMATS are the files that read or write a format, which alone may look a key up in a Value.
function(blocksmith_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SUBFOLDERS;FORMATS;USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

  set(visible ${name})
  foreach(used IN LISTS layer_USES)
    get_directory_property(below DIRECTORY ../${used} BLOCKSMITH_VISIBLE_LAYERS)
    list(APPEND visible ${below})
    get_target_property(used_library blocksmith_${used} NAME)
    if(NOT used_library STREQUAL library)
      target_link_libraries(${library} PUBLIC ${used_library})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES visible)
  blocksmith_check_folder("${visible}" "${layer_SUBFOLDERS}" "${layer_FORMATS}")

  add_library(blocksmith_${name} ALIAS ${library})
  target_sources(${library} PRIVATE ${sources})
  target_link_libraries(${library} PRIVATE fmt::fmt ${layer_LIBRARIES})
endfunction()

# blocksmith_loads(MACRO FILE)
# The layer loads the library FILE on first use instead of linking it, from the folder that MACRO names. No tool can
# see that in the program, so the packages learn of it here.
function(blocksmith_loads macro file)
  cmake_path(GET file PARENT_PATH folder)
  if(BLOCKSMITH_CONDA)
    set(folder "$ORIGIN/../lib/blocksmith/runtime") # see Runtime.cmake
  endif()
  target_compile_definitions(${library} PRIVATE "${macro}=\"${folder}\"")
  set_property(GLOBAL APPEND PROPERTY BLOCKSMITH_LOADED_LIBRARIES "${file}")
endfunction()

# blocksmith_unit(RESULT NAME SOURCE...)
# Writes a unit for files that share nothing, as easyblocks and tests do. One that opens no namespace gets its own, so
# that each may have an `install`. What stands above its first declaration is read before that.
function(blocksmith_unit result name)
  set(headers "")
  set(private "")
  set(shared "")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME scope)
    cmake_path(GET source STEM stem)
    set(include "#include \"${source}\" // NOLINT(bugprone-suspicious-include)\n")
    file(READ "${source}" text)
    if(text MATCHES "\nnamespace [a-z0-9_:]+ {")
      string(APPEND shared "${include}")
    else()
      string(REGEX MATCH "^(\n|#[^\n]*|//[^\n]*)*" top "${text}")
      string(REGEX REPLACE "#include \"([^/\"]*\")" "#include \"${folder}/\\1" top "${top}")
      string(APPEND headers "${top}")
      string(APPEND private "namespace ${scope}_${stem} {\n  ${include}}\n")
    endif()
  endforeach()
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/Unity/${name}.cxx")
  file(CONFIGURE OUTPUT "${unit}" CONTENT "@headers@@private@@shared@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${result} "${unit}" PARENT_SCOPE)
endfunction()

# blocksmith_plugin(NAME FOLDER SOURCE...)
# A plugin, as FOLDER/NAME.so. It sees the SDK and nothing else of src/.
function(blocksmith_plugin name folder)
  set(sources ${ARGN})
  if(BLOCKSMITH_UNITY AND ARGC GREATER 3)
    blocksmith_unit(sources ${name}_plugin ${ARGN})
  endif()
  add_library(${name}_plugin MODULE ${sources})
  set_target_properties(${name}_plugin PROPERTIES
    CXX_STANDARD 17 PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${folder}")
  target_link_libraries(${name}_plugin PRIVATE blocksmith_sdk)
  if(name MATCHES "^(generic|perl|python|r|rust|tensorflow)$") # these run for each of thousands of extensions
    blocksmith_optimise(${name}_plugin lightly)
  else()
    blocksmith_optimise(${name}_plugin barely)
  endif()
  target_link_options(${name}_plugin PRIVATE LINKER:--gc-sections
                      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/sdk/exports.map")
endfunction()
