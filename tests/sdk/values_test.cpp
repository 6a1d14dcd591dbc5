#include "support/testing.hpp"

#include <blocksmith/version.hpp>

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("JSON keeps every kind of value and the order of keys") {
    const std::string text = R"({"z":[1,-2.5,3.0,true,null],"a":"tab\t \"q\" \\ \u0001 é","e":{}})";
    CHECK(to_json(parse_json(text)) == text);
    CHECK(parse_json(to_pretty_json(parse_json(text))) == parse_json(text));
    CHECK(parse_json(R"("\ud83d\ude00\u00e9")") == Value("😀é"));
}

TEST_CASE("text that is not UTF-8 travels as base64") {
    CHECK(to_json("caf\xe9") == R"({"bytes":"Y2Fm6Q=="})");
    CHECK(parse_json(R"({"bytes":"Y2Fm6Q=="})") == Value("caf\xe9"));
    CHECK(parse_json(R"({"bytes":"YWJj"})").is_dict());
}

TEST_CASE("JSON keeps each sign at each place of a text or a key") {
    for (const std::string sign : {"\"", "\\", "\n", "\x01", "\x1f", "\x7f", "\u00e9", "\U0001F600"}) {
        for (std::size_t place = 0; place < 20; ++place) {
            const std::string text = std::string(19, 'x').insert(place, sign);
            const Value table = Dict{{text, text + text}};
            std::string line = "[";
            append_json(line, table);
            CHECK(parse_json(line + "]") == List{table});
        }
    }
    CHECK(to_json("a\"\\\n\t\x01\x1f\u00e9") == "\"a\\\"\\\\\\n\\t\\u0001\\u001f\u00e9\"");
}

TEST_CASE("a table takes a key that lies in one of its own values, also as it grows") {
    Dict table{{"0", "1"}};
    for (int next = 2; next < 40; ++next) table.append(table.end()[-1].value.as_text(), std::to_string(next));
    for (const auto& [key, value] : table) CHECK(value == std::to_string(std::stoi(key) + 1));
}

TEST_CASE("malformed JSON is refused with its place") {
    CHECK_THAT(error_of([] { parse_json("{\n \"a\": }"); }).message, has("line 2, column 7"));
    CHECK_THAT(error_of([] { parse_json(std::string(100000, '[')); }).message, has("nested deeper"));
    for (const char* text : {"", "[1,]", "\"a", "1 2", "\"\\u12", "\"\\", "1e", "-"}) CHECK_THROWS(parse_json(text));
}

TEST_CASE("a value can be replaced by a part of itself") {
    Value value = parse_json(R"({"a":{"b":"long enough to live on the heap"}})");
    value = value["a"];
    CHECK(value["b"].as_text() == "long enough to live on the heap");
    CHECK(value["missing"]["deeper"].is_none());
    CHECK(error_of([&] { value.as_list(); }).message == "expected a list, found a table");
}

TEST_CASE("versions have a total order") {
    const Strings ordered = {"develop", "1.0.dev1", "1.0a1", "1.0.0b2", "1.0rc1", "1.0",    "1.0.0", "1.1.1", "1.1.1w",
                             "2.9",     "2.10",     "3.0",   "4.1-b2",  "4.1",    "v1606+", "2023",  "2023a", "2023b"};
    for (std::size_t i = 0; i < ordered.size(); ++i) {
        for (std::size_t j = 0; j < ordered.size(); ++j) {
            CAPTURE(ordered[i], ordered[j]);
            CHECK((compare_versions(ordered[i], ordered[j]) < 0) == (i < j));
        }
    }
}

TEST_CASE("ranges ignore pre-releases and a bare version is its whole series") {
    CHECK(version_in("2.4.0-rc1", ">=2.4,<2.5"));
    CHECK_FALSE(version_in("2.5.0rc0", ">=2.4,<2.5"));
    CHECK(version_in("2.6.5", "2.6"));
    CHECK(version_in("2Aug2023_update2", ">=29Sep2021,<7Feb2024"));
    CHECK(version_in("2Aug2023_update2", "2Aug2023"));
    CHECK_FALSE(version_in("30Jul2021", ">=29Sep2021"));
    CHECK(version_in("2.9.1", "2.9"));
    CHECK_FALSE(version_in("2.60", "2.6"));
    CHECK_FALSE(version_in("2.1", "2.0"));
    CHECK(version_in("2.6", ">=2.6.0"));
    CHECK(version_in("2023a", "2023a"));
    CHECK_FALSE(version_in("2023b", "2023a"));
    CHECK_FALSE(version_in("2.6.1", ">=2,!=2.6"));
    for (const char* text : {">=", "=>2", ">=2 <3", "2,", ">3,<2", "~2"}) CHECK_THROWS(VersionRange(text));
}

TEST_CASE("ranges contain and overlap each other") {
    CHECK(VersionRange(">=2").contains(VersionRange("2.6")));
    CHECK_FALSE(VersionRange("2.6").contains(VersionRange(">=2")));
    CHECK(VersionRange("<2.5").overlaps(VersionRange(">=2.4")));
    CHECK_FALSE(VersionRange("<2.4").overlaps(VersionRange(">=2.4")));
    CHECK_FALSE(VersionRange("!=2").overlaps(VersionRange("2.4")));
}

TEST_CASE("words are quoted for the shell only where they must be") {
    std::string plain;
    for (int byte = 1; byte < 256; ++byte) {
        if (const std::string word(1, static_cast<char>(byte)); shell_quote(word) == word) plain += word;
    }
    CHECK(plain == "%+,-./0123456789:=@ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz");
    CHECK(shell_quote("/a/b-1.0") == "/a/b-1.0");
    CHECK(shell_quote("it's $x") == R"('it'\''s $x')");
    CHECK(shell_quote("") == "''");
    CHECK(join_words({"", " make ", "-j 2"}) == "make -j 2");
}

TEST_CASE("only the star is special in a wildcard") {
    CHECK(matches_wildcard("*K80*", "Tesla K80"));
    CHECK(matches_wildcard("t[1]?", "t[1]?"));
    CHECK_FALSE(matches_wildcard("ab*ba", "aba"));
}
