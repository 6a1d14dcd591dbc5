blocksmith_tests(document USES document)
