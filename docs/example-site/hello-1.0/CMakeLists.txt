cmake_minimum_required(VERSION 3.16)
project(hello C)

add_executable(hello hello.c)
install(TARGETS hello)

enable_testing()
add_test(NAME greets COMMAND hello)
