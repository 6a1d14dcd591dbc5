cmake_minimum_required(VERSION 3.25)
project(Blocksmith VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Builds scientific software from source and publishes it as Lmod modules")

option(BLOCKSMITH_WERROR "Treat compiler warnings as errors" OFF)
option(BLOCKSMITH_UNITY "Compile many files as one unit" ON)
option(BLOCKSMITH_TESTS "Build the tests" ON)

include(cmake/Compiler.cmake)
include(cmake/Targets.cmake)
include(cmake/Data.cmake)

add_subdirectory(src)
add_subdirectory(easyblocks)
add_subdirectory(hooks/examples)

include(cmake/Sdk.cmake)
include(cmake/Runtime.cmake)
include(cmake/Packages.cmake)

if(BLOCKSMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
