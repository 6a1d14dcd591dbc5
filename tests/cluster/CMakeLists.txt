blocksmith_tests(cluster USES cluster)
add_dependencies(cluster_tests blocksmith)
