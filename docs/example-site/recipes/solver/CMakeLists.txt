cmake_minimum_required(VERSION 3.16)
project(solver C)

add_executable(solver solver.c)
install(TARGETS solver)

enable_testing()
add_test(NAME small COMMAND solver 4)
add_test(NAME large COMMAND solver 1024)
if(ROUNDING_TEST)
  add_test(NAME rounding COMMAND solver 10)
endif()
