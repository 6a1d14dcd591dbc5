blocksmith_tests(forge USES forge)
