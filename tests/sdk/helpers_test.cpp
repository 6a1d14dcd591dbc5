#include "support/testing.hpp"

#include <blocksmith/cuda.hpp>
#include <blocksmith/paths.hpp>
#include <blocksmith/python.hpp>
#include <blocksmith/version_tables.hpp>

using namespace blocksmith;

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

TEST_CASE("a path is cut into its directory and its name") {
    CHECK(base_name("/a/b//") == "b");
    CHECK(base_name("b") == "b");
    CHECK(parent_path("/a/b/") == "/a");
    CHECK(parent_path("/a") == "/");
    CHECK(parent_path("a") == ".");
}
