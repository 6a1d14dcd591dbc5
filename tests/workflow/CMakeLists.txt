blocksmith_tests(workflow USES workflow)
