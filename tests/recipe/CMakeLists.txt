blocksmith_tests(recipe USES recipe)
