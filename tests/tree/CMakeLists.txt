blocksmith_tests(tree USES tree)
add_dependencies(tree_tests blocksmith)
