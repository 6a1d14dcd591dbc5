# Every build replays the seeds through the fuzz target. docs/recipes.md says how to fuzz.
blocksmith_tests(fuzz USES recipe)

option(BLOCKSMITH_FUZZ "Build easyconfig_fuzzer; needs clang, as in the preset 'fuzz'" OFF)
if(BLOCKSMITH_FUZZ)
  add_executable(easyconfig_fuzzer easyconfig_target.cpp)
  set_target_properties(easyconfig_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(easyconfig_fuzzer PRIVATE blocksmith_recipe)
  target_link_options(easyconfig_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
