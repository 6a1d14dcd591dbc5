# C++17 and no third-party header: sites compile this with the system compiler of RHEL 8.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(blocksmith_sdk STATIC ${sources})
set_target_properties(blocksmith_sdk PROPERTIES
  CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON BLOCKSMITH_VISIBLE_LAYERS sdk)
target_include_directories(blocksmith_sdk PUBLIC .)
