# The manual is tested as its reader uses it, so these tests are scripts over the real program.
function(manual_test name script)
  add_test(NAME "docs: ${name}" COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_tests_properties("docs: ${name}" PROPERTIES TIMEOUT 600)
endfunction()

manual_test("links resolve and reach every page" check_links.py)
manual_test("a wrong manual fails these tests" checkers_test.py "${PROJECT_BINARY_DIR}")

file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/docs/*.md")
foreach(page IN ITEMS README.md CONTRIBUTING.md ${pages})
  manual_test("the examples of ${page}" check_examples.py "${PROJECT_BINARY_DIR}" "${PROJECT_SOURCE_DIR}/${page}")
endforeach()
