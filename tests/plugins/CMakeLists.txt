blocksmith_tests(plugins USES plugins)
add_dependencies(plugins_tests fixture_plugins)
