find_package(ZLIB REQUIRED)
blocksmith_layer(store FORMATS record.cpp spdx.cpp USES needs settings suites LIBRARIES ZLIB::ZLIB)
