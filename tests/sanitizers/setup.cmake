# For the sanitizers' presets. Tests give the program a clean environment, and many expect it to fail, so a report
# could pass unseen. These built-in options send every report to one folder, which `run` looks into.
set(reports "${PROJECT_BINARY_DIR}/sanitizer-reports")
file(MAKE_DIRECTORY "${reports}")
execute_process(COMMAND chmod 1777 "${reports}") # some tests run as another user

# GCC's UBSan ignores log_path beside AddressSanitizer, so it aborts, and AddressSanitizer reports that.
# SIGSEGV is left alone, since a test has a plugin raise it.
file(CONFIGURE OUTPUT sanitizer_options.cpp @ONLY CONTENT [[
#pragma GCC visibility push(default)
extern "C" const char* __asan_default_options() { return "log_path=@reports@/address:handle_abort=1:handle_segv=0"; }
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1:handle_segv=0"; }
extern "C" const char* __tsan_default_options() { return "log_path=@reports@/thread:handle_segv=0"; }
]])
cmake_language(DEFER CALL target_sources blocksmith PRIVATE "${PROJECT_BINARY_DIR}/sanitizer_options.cpp")
