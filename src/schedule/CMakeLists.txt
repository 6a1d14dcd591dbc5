find_package(TBB REQUIRED)
blocksmith_layer(schedule USES build plan report LIBRARIES TBB::tbb)
