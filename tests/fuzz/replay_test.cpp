#include "support/testing.hpp"

#include "fuzz/targets.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("each directory of seeds has its target") {
    Strings names;
    for (const auto& [name, target] : fuzz::targets()) names.push_back(name);
    CHECK(list_directory(source_path("tests/fuzz/seeds")) == names);
}

TEST_CASE("the seeds are understood and every start of one is read or refused") {
    for (const auto& [name, target] : fuzz::targets()) {
        for (const std::string& seed : glob_paths(source_path("tests/fuzz/seeds/" + name), "*")) {
            const std::string text = read_file(seed);
            INFO(seed);
            CHECK(target(text));
            for (std::size_t size = 0; size < text.size(); ++size) {
                INFO("the first " << size << " bytes");
                REQUIRE_NOTHROW(target(text.substr(0, size)));
            }
        }
    }
}

TEST_CASE("what the fuzzer once found is read or refused") {
    for (const auto& [name, target] : fuzz::targets()) {
        for (const std::string& input : glob_paths(source_path("tests/fuzz/found"), name + "-*")) {
            INFO(input);
            CHECK_NOTHROW(target(read_file(input)));
        }
    }
}
