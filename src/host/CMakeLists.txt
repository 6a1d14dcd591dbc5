find_package(Threads REQUIRED)
blocksmith_layer(host USES document LIBRARIES Threads::Threads)
