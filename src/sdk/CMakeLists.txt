# C++17 and no third-party header: sites compile this with the system compiler of RHEL 8.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# JSON, the plugin's side of the protocol, and row_for() of an untyped table.
blocksmith_check_folder(sdk "blocksmith;."
  "action.cpp;blocksmith/action.hpp;context.cpp;facts.cpp;json_parser.cpp;plugin.cpp;step.cpp;version_tables.cpp")
add_library(blocksmith_sdk STATIC ${sources})
blocksmith_unity(blocksmith_sdk)
blocksmith_optimise(blocksmith_sdk fully)
target_compile_options(blocksmith_sdk PRIVATE -ffunction-sections) # so that a plugin keeps only what it calls
set_target_properties(blocksmith_sdk PROPERTIES CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON)
target_include_directories(blocksmith_sdk PUBLIC .)
