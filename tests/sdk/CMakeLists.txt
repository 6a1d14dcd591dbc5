blocksmith_tests(sdk USES sdk)
