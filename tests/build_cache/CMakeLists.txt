blocksmith_tests(build_cache USES cache)
add_dependencies(build_cache_tests blocksmith)
