blocksmith_tests(plugins USES plugins)
add_dependencies(plugins_tests blocksmith fixture_plugins)
