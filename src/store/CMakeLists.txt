find_package(ZLIB REQUIRED)
blocksmith_layer(store FORMATS record.cpp spdx.cpp USES settings suites LIBRARIES ZLIB::ZLIB)
