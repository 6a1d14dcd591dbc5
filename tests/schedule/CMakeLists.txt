blocksmith_tests(schedule USES schedule)
add_dependencies(schedule_tests blocksmith)
