blocksmith_tests(suites USES suites)

find_package(GTest REQUIRED)
foreach(program googletest_sample googletest_steps)
    add_executable(${program} ../fixtures/${program}.cpp)
    target_link_libraries(${program} PRIVATE GTest::gtest_main)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    add_dependencies(suites_tests ${program})
endforeach()
