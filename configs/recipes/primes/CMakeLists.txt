cmake_minimum_required(VERSION 3.16)
project(primes CXX)

find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
enable_testing()

add_executable(primes primes.cpp)
add_executable(primes-selftest selftest.cpp)
target_link_libraries(primes-selftest GTest::gtest_main)
gtest_discover_tests(primes-selftest)

install(TARGETS primes primes-selftest)
