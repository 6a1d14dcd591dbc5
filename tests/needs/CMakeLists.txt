blocksmith_tests(needs USES needs)
add_dependencies(needs_tests blocksmith)
