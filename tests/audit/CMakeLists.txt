blocksmith_tests(audit USES audit)
add_dependencies(audit_tests blocksmith)
