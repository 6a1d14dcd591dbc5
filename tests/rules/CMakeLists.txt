blocksmith_tests(rules USES rules)
