find_package(TBB REQUIRED)
blocksmith_layer(tree FORMATS USES engine LIBRARIES TBB::tbb)
