find_package(rapidcheck REQUIRED)
blocksmith_tests(recipe USES recipe LIBRARIES rapidcheck)
