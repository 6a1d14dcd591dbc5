find_package(TBB REQUIRED)
blocksmith_layer(schedule SUBFOLDERS workers explaining installing FORMATS USES engine plan report LIBRARIES TBB::tbb)
# The flow graph of oneTBB 2021.8 casts each task after destroying it, which UBSan reports in oneTBB's own header.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set_source_files_properties(installing/graph.cpp TARGET_DIRECTORY ${library}
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
endif()
