find_package(TBB REQUIRED)
blocksmith_layer(tree USES engine LIBRARIES TBB::tbb)
