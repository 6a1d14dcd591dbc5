#pragma once

// What every test includes: Catch2 (2 or 3) and a few helpers.

#if CATCH_MAJOR_VERSION >= 3
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "system/error.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::testing {

/// For CHECK_THAT(text, has("part")).
inline auto has(const std::string& part) {
#if CATCH_MAJOR_VERSION >= 3
    return Catch::Matchers::ContainsSubstring(part);
#else
    return Catch::Matchers::Contains(part);
#endif
}

/// The error that `work` throws; the test fails if it throws none.
Error error_of(const std::function<void()>& work);

/// Paths in the checkout and in the build folder.
std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);

/// "easyblocks/go: " for a file in tests/easyblocks/go.
std::string test_name_prefix(std::string_view file);

}  // namespace blocksmith::testing

// A test's name starts with its folder.
#undef TEST_CASE
#define TEST_CASE(...) INTERNAL_CATCH_TESTCASE(::blocksmith::testing::test_name_prefix(__FILE__) + __VA_ARGS__)

template <>
struct Catch::StringMaker<blocksmith::Value> {
    static std::string convert(const blocksmith::Value& value) { return blocksmith::to_json(value); }
};
