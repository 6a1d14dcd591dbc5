blocksmith_tests(host USES host)

add_library(nvml_stand_in MODULE ../fixtures/nvml_stand_in.cpp)
set_target_properties(nvml_stand_in PROPERTIES
  CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(nvml_stand_in PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(host_tests nvml_stand_in blocksmith)
