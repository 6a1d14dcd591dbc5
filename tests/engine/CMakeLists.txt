blocksmith_tests(engine USES engine)
