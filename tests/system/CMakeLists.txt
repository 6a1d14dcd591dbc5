blocksmith_tests(system USES system)
