find_package(TBB REQUIRED)
blocksmith_layer(workflow SUBFOLDERS . recipes reports builds jobs USES schedule cluster LIBRARIES TBB::tbb)
