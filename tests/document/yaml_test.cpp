#include "support/testing.hpp"

#include "document/yaml.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string json_of(const std::string& yaml) {
    return to_json(to_value(parse_yaml(yaml, "f.yml").root));
}

std::string refusal_of(const std::string& yaml) {
    return error_of([&] { parse_yaml(yaml, "f.yml"); }).render();
}

}  // namespace

TEST_CASE("YAML scalars stay as they were written") {
    CHECK(json_of("a: 2.10\nb: [0012, 'true', True, off, ~]\non:\n") ==
          R"({"a":"2.10","b":["0012","true",true,false,null],"on":null})");
}

TEST_CASE("YAML aliases and merges are resolved") {
    CHECK(json_of("a: &x {p: 1, q: 2}\nb:\n  <<: *x\n  q: 3\n") == R"({"a":{"p":"1","q":"2"},"b":{"q":"3","p":"1"}})");
}

TEST_CASE("YAML mistakes have a place") {
    CHECK_THAT(refusal_of("a: 1\nb: c: d\n"), has("f.yml:2:5: error: not valid YAML"));
    CHECK_THAT(refusal_of("a: 1\na: 2\n"), has("f.yml:2:1: error: the key 'a' comes twice"));
    CHECK_THAT(refusal_of("a: 1\n---\nb: 2\n"), has("f.yml:3:1: error: a second YAML document"));
    CHECK_THAT(refusal_of("a: !!python/object x\n"), has("f.yml:1:4") && has("tag"));
    CHECK_THAT(refusal_of("a: &x [*x]\n"), has("inside what it stands for"));
    CHECK_THAT(refusal_of("a:\n" + std::string(100, '[') + std::string(100, ']')), has("f.yml:"));
}

TEST_CASE("YAML that grows without end is refused") {
    std::string yaml = "- &a0 [x, x]\n";
    for (int level = 1; level < 40; ++level) {
        const std::string below = "*a" + std::to_string(level - 1);
        yaml += "- &a" + std::to_string(level) + " [" + join({below, below}, ", ") + "]\n";
    }
    CHECK_THAT(refusal_of(yaml), has("too large"));
}
