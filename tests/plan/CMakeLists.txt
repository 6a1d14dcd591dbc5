blocksmith_tests(plan USES plan)
add_dependencies(plan_tests blocksmith)
