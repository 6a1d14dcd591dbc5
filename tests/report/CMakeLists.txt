blocksmith_tests(report USES report)
