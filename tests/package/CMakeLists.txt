# Never built here: it only shows clang-tidy how the site's easyblock is compiled.
add_library(package_site OBJECT EXCLUDE_FROM_ALL site/greeter.cpp)
target_link_libraries(package_site PRIVATE blocksmith_sdk)

# A build with debug information names the checkout, and is not packaged.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  set(kinds install tarball)
  if("DEB" IN_LIST BLOCKSMITH_PACKAGE_KINDS)
    list(APPEND kinds deb)
  endif()
  foreach(kind IN LISTS kinds)
    set(name "package: the ${kind} works for an ordinary user without the checkout")
    add_test(NAME "${name}" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" ${kind} "${PROJECT_BINARY_DIR}")
    set_tests_properties("${name}" PROPERTIES TIMEOUT 600)
  endforeach()
endif()

add_test(NAME "package: bootstrap says what it needs" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/refusals")
add_test(NAME "package: bootstrap starts no more compilers than fit in memory"
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/job_count")
