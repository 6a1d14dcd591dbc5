#include "support/testing.hpp"

#include <blocksmith/cuda.hpp>
#include <blocksmith/paths.hpp>
#include <blocksmith/python.hpp>
#include <blocksmith/shell.hpp>
#include <blocksmith/version_tables.hpp>

using namespace blocksmith;

TEST_CASE("a command is split where the shell would split it, and its words stay as they are") {
    for (const std::string word : {R"(CC="$CC -m64")", R"(A='x " \')", R"(B="it's \" so")", R"(a\ b)", "C=`which a`",
                                   R"sh(D="$(dirname "$(which a) b")")sh", "E=$((1 + (2) * 3))", "''"}) {
        CHECK(split_command(" a\t" + word + "\n b ") == Strings{"a", word, "b"});
    }
    CHECK(split_command(" ").empty());
    CHECK(split_command("a 'left open") == Strings{"a", "'left open"});
    CHECK(split_command("a\\") == Strings{"a\\"});
}

TEST_CASE("the last program of a command is found") {
    const auto last = [](const char* text) { return program_of(last_command(text)); };
    CHECK(last("cd x && A='1 2' /bin/ctest -V") == "ctest");
    CHECK(last("make; python -m pytest 2>&1") == "pytest");
    CHECK(last("pytest || true") == "true");
    CHECK(last("a && ").empty());
}

TEST_CASE("versions are shortened and looked up in tables") {
    CHECK(short_version("11.3.1") == "11.3");
    CHECK(short_version("2.10.3-CUDA-11.3", 4) == "2.10.3");
    CHECK(short_version("3") == "3");
    CHECK(site_packages_of("3.11.3") == "lib/python3.11/site-packages");
    CHECK(plain_capability("9.0a") == "9.0");

    const Value rows = parse_json(R"([{"versions": "<2", "n": 1}, {"versions": "<3", "n": 2}])");
    CHECK(row_for(rows, "1.9")["n"] == 1);
    CHECK(row_for(rows, "2.0")["n"] == 2);
    CHECK(row_for(rows, "3").is_none());
}

TEST_CASE("a path is cut into its folder and its name") {
    CHECK(base_name("/a/b//") == "b");
    CHECK(base_name("b") == "b");
    CHECK(parent_path("/a/b/") == "/a");
    CHECK(parent_path("/a") == "/");
    CHECK(parent_path("a") == ".");
}
