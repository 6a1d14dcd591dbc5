blocksmith_tests(suites USES suites)

find_package(GTest REQUIRED)
add_executable(googletest_sample ../fixtures/googletest_sample.cpp)
target_link_libraries(googletest_sample PRIVATE GTest::gtest_main)
set_target_properties(googletest_sample PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_dependencies(suites_tests googletest_sample)
