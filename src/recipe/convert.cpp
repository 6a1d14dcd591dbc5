#include "recipe/convert.hpp"

#include "document/toml_writer.hpp"
#include "recipe/canonical.hpp"
#include "recipe/parameters.hpp"
#include "recipe/python/easyconfig.hpp"
#include "recipe/python/lexer.hpp"

#include <blocksmith/text.hpp>

#include <utility>

namespace blocksmith::recipe {
namespace {

/// {name, version} as "name/version", if that says the same.
void abbreviate(Node& node, bool is_toolchain) {
    if (Node* toolchain = find_entry(node, "toolchain")) abbreviate(*toolchain, true);
    const Node* name = node.find("name");
    const Node* version = node.find("version");
    if (node.children.size() != 2 || !name || !version || !name->scalar.is_text() || !version->scalar.is_text()) return;
    const std::string& first = name->scalar.as_text();
    const std::string& second = version->scalar.as_text();
    if (contains(first, "/") || trim(first) != first || trim(second) != second) return;
    node = node_like(node, Value(is_toolchain && first == "system" ? first : first + "/" + second));
}

void abbreviate_dependencies(Node& node) {
    if (!node.is_sequence()) return abbreviate(node, false);
    for (Node& item : node.children) abbreviate_dependencies(item);
}

/// A comment on a line of its own is about the next line that has code.
Comments comments_of(std::string_view text, const std::string& file) {
    python::Source source(text, file);
    Comments comments;
    Strings waiting;
    int line_with_code = 0;
    for (const python::Token& token : python::Lexer(source, true).read()) {
        if (token.kind == python::Token::Kind::comment) {
            waiting.emplace_back(token.text);
        } else {
            line_with_code = token.place.line;
        }
        if (token.place.line != line_with_code) continue;
        for (std::string& comment : std::exchange(waiting, {})) comments.emplace(line_with_code, std::move(comment));
    }
    return comments;
}

}  // namespace

Conversion convert_easyconfig(std::string_view text, const std::string& file, const ReadOptions& options) {
    const Recipe original = parse_recipe(text, file, options);
    Findings repeated;
    python::Easyconfig easyconfig = python::evaluate_easyconfig(text, file, options, is_surely_parameter, repeated);
    respell(easyconfig.document, Format::easyconfig, repeated);
    for (Node& entry : easyconfig.document.root.children) {
        if (entry.key == "toolchain") abbreviate(entry, true);
        if (entry.key == "dependencies" || entry.key == "builddependencies" || entry.key == "hiddendependencies") {
            abbreviate_dependencies(entry);
        }
    }

    Conversion conversion{write_toml(easyconfig.document.root, comments_of(text, file)), original.findings};
    if (parse_recipe(conversion.toml, file + ".toml", options).parameters != Value(original.parameters)) {
        throw Error::input("this easyconfig holds a value that TOML would not read back the same", {file});
    }
    for (const auto& [name, position] : easyconfig.host_values) {
        std::string message = "the TOML freezes what follows from " + name + " on this host";
        if (name == "ARCH") message += " (" + options.arch + "); use %(arch)s or by_arch to serve others";
        conversion.findings.push_back({Severity::warning, "frozen-host-value", std::move(message), position});
    }
    return conversion;
}

}  // namespace blocksmith::recipe
