#include "support/skipping.hpp"

#if CATCH_MAJOR_VERSION >= 3
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

namespace {
bool has_skipped = false;
}

void blocksmith::testing::skip(const std::string& why) {
    WARN("skipped: " << why);
    has_skipped = true;
}

int main(int argc, char** argv) {
    constexpr int skipped = 77;
    // The number of failures, which must not pass for that status.
    const int failures = Catch::Session().run(argc, argv);
    return failures > 0 ? 1 : has_skipped ? skipped : 0;
}
