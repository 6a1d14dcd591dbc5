#include "document/text_file.hpp"
#include "document/toml.hpp"
#include "document/toml_writer.hpp"
#include "document/yaml.hpp"
#include "fuzz/targets.hpp"

#include <algorithm>
#include <blocksmith/encoding.hpp>
#include <blocksmith/json.hpp>

namespace blocksmith::fuzz {
namespace {

bool read_json(const std::string& input) {
    Value value;
    try {
        value = parse_json(input);
    } catch (const JsonError& error) {
        require(contains(error.what(), "line "), "an error has its place");
        return false;
    }
    const std::string written = to_json(value);
    require(is_utf8(written) && !contains(written, "\n"), "JSON is one line of UTF-8");
    require(to_json(parse_json(written)) == written, "JSON reads back");
    require(to_json(parse_json(to_pretty_json(value))) == written, "indented JSON reads back");
    return true;
}

void read_and_write_toml(const std::string& text) {
    const Document document = parse_toml(text, "input");
    const Value value = to_value(document.root);
    // A header and a key are bounded each, but may be written as one.
    if (std::count_if(text.begin(), text.end(), [](char c) { return c == '.' || c == '[' || c == '{'; }) > 120) return;
    const Value again = to_value(parse_toml(write_toml(document.root), "written").root);
    // Not a number is not even equal to itself.
    require(again == value || contains(text, "nan"), "TOML reads back");
}

}  // namespace

bool documents(const std::string& input) {
    require(parse_json(to_json(input)) == Value(input), "any bytes travel as JSON");
    require(from_base64(to_base64(input)) == input, "any bytes travel as base64");
    from_base64(input);
    bool understood = read_json(input);

    std::string text;
    if (!accepts([&] { text = decode_text(input, "input"); }, "input")) return understood;
    require(is_utf8(text) && !contains(text, "\r") && text.find('\0') == std::string::npos, "decoded text is clean");
    understood |= accepts([&] { read_and_write_toml(text); }, "input");
    understood |= accepts([&] { to_value(parse_yaml(text, "input").root); }, "input");
    return understood;
}

}  // namespace blocksmith::fuzz
