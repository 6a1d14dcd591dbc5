find_package(TBB REQUIRED)
blocksmith_layer(workflow SUBFOLDERS . recipes reports builds jobs FORMATS USES schedule cluster tree port
                 LIBRARIES TBB::tbb)
