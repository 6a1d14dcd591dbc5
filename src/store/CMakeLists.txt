find_package(ZLIB REQUIRED)
blocksmith_layer(store FORMATS record.cpp spdx.cpp USES contents needs settings suites LIBRARIES ZLIB::ZLIB)
