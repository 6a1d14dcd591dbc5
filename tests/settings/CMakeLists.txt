blocksmith_tests(settings USES settings)
