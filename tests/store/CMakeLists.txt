blocksmith_tests(store USES store)
