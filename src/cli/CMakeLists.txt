find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)
blocksmith_layer(cli
  USES
    rules
    schedule
    forge
    cluster
    tree
    settings
    host
  LIBRARIES
    CLI11::CLI11
    TBB::tbb
)

add_executable(blocksmith main.cpp)
target_link_libraries(blocksmith PRIVATE blocksmith_cli)
set_target_properties(blocksmith PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS blocksmith DESTINATION bin)
