find_package(Threads REQUIRED)
blocksmith_layer(host FORMATS USES document LIBRARIES Threads::Threads)
