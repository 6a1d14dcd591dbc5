#include "support/testing.hpp"

#include "document/field.hpp"
#include "document/text_file.hpp"
#include "document/toml.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;
using namespace std::string_literals;

TEST_CASE("text is the same however it was saved") {
    for (const std::string& bytes : {"é\n"s, "\xef\xbb\xbfé\r\n"s, "é\r"s}) {
        CHECK(decode_text(bytes, "f") == "é\n");
    }
    CHECK(error_of([] { decode_text("a\nb\0"s, "f"); }).position.text() == "f:2");
    CHECK(error_of([] { decode_text("é\r\nb\r\n\xa3\xf3-\xbc"s, "f"); }).position.text() == "f:3");
}

TEST_CASE("TOML keeps the order and place of keys") {
    const Document document = parse_toml("z = 1\na = { y = [true], b = 'x' }\n", "f.toml");
    CHECK(to_json(to_value(document.root)) == R"({"z":1,"a":{"y":[true],"b":"x"}})");
    CHECK(document.position_of_key(*document.root.find("a")->find("b")).text() == "f.toml:2:19");
}

TEST_CASE("mistakes in a data file are input errors with their place") {
    CHECK(error_of([] { parse_toml("a = 1\nb = \n", "f"); }).position.line == 2);
    CHECK_THAT(error_of([] { parse_toml("version = 2023-01-02", "f"); }).render(), has("put it in quotes"));

    const Document document = parse_toml("[cpu]\nvendro = 3\n", "f");
    const Field cpu = Field(document).require("cpu");
    const Error misspelt = error_of([&] { cpu.allow_keys({"arch", "vendor"}); });
    CHECK(misspelt.render() == "f:2:1: error: unknown key 'cpu.vendro'\n  hint: did you mean 'vendor'?");
    CHECK(misspelt.status == ExitStatus::bad_input);
    CHECK(error_of([&] { cpu.text_or("vendro"); }).message ==
          "'cpu.vendro' must be text in quotes, not a whole number");
    CHECK(error_of([&] { cpu.require("arch"); }).message == "'cpu' needs the key 'arch'");
}

TEST_CASE("a slip in TOML gets a hint on what to write") {
    for (const auto& [text, hint] : {std::pair{"a = \"x\nb = 1", "closing quote"},
                                     {"a = 'x\r\nb = 1", "closing quote"},
                                     {"a = '''x\nb = 1", "closing quote"},
                                     {R"(a = "\d")", "single quotes"},
                                     {"a = True", "true is written in lower case"},
                                     {"a = False", "false is written in lower case"},
                                     {"a = None", "{ none = true }"},
                                     {"a = ('x', 'y')", "a list in [ ]"},
                                     {"a = foss", "straight quotes"},
                                     {"a = “x”", "straight quotes"},
                                     {"a = 1.2.3", "straight quotes"},
                                     {"a = 2023a", "straight quotes"},
                                     {"a = {'x': 1}", "{ key = value }"},
                                     {"a = {x = 1,\ny = 2}", "one line"},
                                     {"a = {x = 1\n}", "one line"}}) {
        INFO(text);
        CHECK_THAT(error_of([source = text] { parse_toml(source, "f"); }).suggestion, has(hint));
    }
    CHECK(error_of([] { parse_toml("a = 1\na = 2", "f"); }).suggestion.empty());
}
