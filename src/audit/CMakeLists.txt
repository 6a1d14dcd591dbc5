find_package(TBB REQUIRED)
blocksmith_layer(audit FORMATS USES contents tree LIBRARIES TBB::tbb)
