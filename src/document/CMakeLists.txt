find_package(tomlplusplus REQUIRED)
# The static library where there is one: every command would pay for loading the shared one.
find_library(YAML_CPP_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)
find_path(YAML_CPP_HEADERS yaml-cpp/parser.h REQUIRED)
blocksmith_layer(document FORMATS USES system LIBRARIES tomlplusplus::tomlplusplus "${YAML_CPP_LIBRARY}")
target_include_directories(${library} SYSTEM PRIVATE "${YAML_CPP_HEADERS}")
