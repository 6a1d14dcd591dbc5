# find_package(Blocksmith) gives, with CMake 3.10 or later:
#
#   blocksmith_add_plugin(NAME SOURCE...)   the target NAME, which makes NAME.so of easyblocks or hooks
#   Blocksmith_SDK_DIR                      the folder of the SDK's source
#   Blocksmith_EXECUTABLE                   the program
#
# The SDK is compiled by the project's own compiler, so a plugin links nothing of Blocksmith's.

get_filename_component(_blocksmith_root "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_blocksmith_root "${_blocksmith_root}/../../.." ABSOLUTE)
set(Blocksmith_SDK_DIR "${_blocksmith_root}/share/blocksmith/sdk")
set(Blocksmith_EXECUTABLE "${_blocksmith_root}/bin/blocksmith")
# The function may be called from a folder that does not see these variables.
set_property(GLOBAL PROPERTY BLOCKSMITH_ROOT "${_blocksmith_root}")
unset(_blocksmith_root)

function(blocksmith_add_plugin name)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "blocksmith_add_plugin(${name}) needs C++: add CXX to project()")
  endif()
  if(ARGC LESS 2)
    message(FATAL_ERROR "blocksmith_add_plugin(${name}) needs at least one source file")
  endif()
  get_property(root GLOBAL PROPERTY BLOCKSMITH_ROOT)
  set(sdk "${root}/share/blocksmith/sdk")
  set(hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

  if(NOT TARGET blocksmith_sdk)
    add_library(blocksmith_sdk STATIC EXCLUDE_FROM_ALL "${root}/share/cmake/Blocksmith/sdk.cpp")
    set_target_properties(blocksmith_sdk PROPERTIES POSITION_INDEPENDENT_CODE ON ${hidden})
    target_include_directories(blocksmith_sdk SYSTEM PUBLIC "${sdk}")
    target_compile_features(blocksmith_sdk PUBLIC cxx_std_17)
  endif()

  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE blocksmith_sdk)
  # LINK_FLAGS, since target_link_options came with 3.13; -Xlinker, since -Wl would split the path at a comma.
  set_target_properties(${name} PROPERTIES PREFIX "" ${hidden}
                        LINK_FLAGS "-Wl,--no-undefined -Xlinker \"--version-script=${sdk}/exports.map\"")
endfunction()
