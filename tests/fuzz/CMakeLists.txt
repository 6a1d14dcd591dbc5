# Every build replays the seeds through the targets. README.md says how to fuzz.
file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
add_library(fuzz_targets STATIC targets.cpp ${targets})
target_include_directories(fuzz_targets PUBLIC ..)
target_link_libraries(fuzz_targets PUBLIC blocksmith_audit)
blocksmith_unity(fuzz_targets)

# The entry points are compiled in every build, so that they cannot rot.
add_library(fuzzer_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzzer_entry PUBLIC fuzz_targets)

option(BLOCKSMITH_FUZZ "Build the fuzzer; needs clang, as in the preset 'fuzz'" OFF)
if(BLOCKSMITH_FUZZ)
  add_executable(fuzzer)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(fuzzer PRIVATE fuzzer_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
