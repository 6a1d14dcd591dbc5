#include "support/testing.hpp"

#include "document/text_file.hpp"
#include "document/toml.hpp"
#include "document/yaml.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string repeated(std::string_view text, std::size_t count) {
    std::string result;
    while (count-- > 0) result += text;
    return result;
}

}  // namespace

TEST_CASE("a file without end is refused") {
    const Error error = error_of([] { read_text_file("/dev/zero"); });
    CHECK(error.status == ExitStatus::bad_input);
    CHECK_THAT(error.message, has("limit of 16 MiB"));
}

TEST_CASE("TOML that nests too deeply is refused in any spelling") {
    const std::string dotted = repeated("a.", 100'000) + "a";
    for (const std::string& text :
         {dotted + " = 1", "[" + dotted + "]", "[[" + dotted + "]]", repeated("'a'.\"b\" . ", 50'000) + "c = 1",
          "a = " + repeated("[", 100'000), "a = " + repeated("{ a.a.a.a.a.a.a.a.a.a = ", 100),
          "a = { b = '''x'''', " + dotted + " = 1 }"}) {
        const Error error = error_of([&] { parse_toml("x = '\\' # '\n" + text, "a.toml"); });
        CHECK(error.position.text() == "a.toml:2");
        CHECK_THAT(error.message, has("nested more than 128 deep"));
    }
}

TEST_CASE("dots and brackets in TOML's text and numbers are no nesting") {
    const std::string signs = repeated(".[{", 200);
    const Document document = parse_toml("a = '" + signs + "' # " + signs + "\nb = \"\"\"\\\"\"\"\n" + signs +
                                             "\"\"\"\nc = [" + repeated("[1.5], ", 200) + "]\nd = ''",
                                         "a.toml");
    CHECK(document.root.children.size() == 4);
}

TEST_CASE("TOML with too many values is refused") {
    CHECK_THAT(error_of([] { parse_toml("a = [" + repeated("1,", 1'000'000) + "]", "a.toml"); }).message,
               has("limit of 1000000 values"));
}

TEST_CASE("YAML is bounded in size and depth and in what its anchors keep") {
    CHECK_THAT(error_of([] { parse_yaml(repeated("[", 1000), "a.yml"); }).message, has("more than 64 deep"));
    CHECK_THAT(error_of([] { parse_yaml(repeated("[", 3'000'000), "a.yml"); }).message, has("at most 2 MiB"));
    std::string nested;
    for (int level = 0; level < 60; ++level) nested += "&a" + std::to_string(level) + " [";
    CHECK_THAT(error_of([&] { parse_yaml(nested + repeated("x,", 10'000) + repeated("]", 60), "a.yml"); }).message,
               has("too large"));
}
