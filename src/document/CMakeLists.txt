find_package(tomlplusplus REQUIRED)
blocksmith_layer(document USES system LIBRARIES tomlplusplus::tomlplusplus)
