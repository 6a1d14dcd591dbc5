blocksmith_tests(resolve USES resolve)
