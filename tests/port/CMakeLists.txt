blocksmith_tests(port)
add_dependencies(port_tests blocksmith)
