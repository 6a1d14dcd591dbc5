blocksmith_tests(tree USES tree)
