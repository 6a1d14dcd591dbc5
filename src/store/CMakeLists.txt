find_package(ZLIB REQUIRED)
blocksmith_layer(store USES settings LIBRARIES ZLIB::ZLIB)
