blocksmith_tests(toolchain USES toolchain)
