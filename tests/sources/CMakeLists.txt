blocksmith_tests(sources USES sources)
