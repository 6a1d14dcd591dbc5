find_package(TBB REQUIRED)
blocksmith_layer(tree USES build LIBRARIES TBB::tbb)
