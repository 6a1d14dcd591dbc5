#include "recipe/recipe.hpp"

#include "document/text_file.hpp"
#include "document/toml.hpp"
#include "recipe/canonical.hpp"
#include "recipe/parameters.hpp"
#include "recipe/python/easyconfig.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::recipe {
namespace {

bool has_extension(std::string_view path, std::string_view extension) {
    return path.size() >= extension.size() && to_lower(path.substr(path.size() - extension.size())) == extension;
}

/// Like to_value, but leaves only keys and places behind.
Value take_value(Node& node) {
    if (node.is_table()) {
        Dict entries;
        for (Node& child : node.children) entries.append(child.key, take_value(child));
        return entries;
    }
    if (!node.is_sequence()) return std::move(node.scalar);
    List items;
    items.reserve(node.children.size());
    for (Node& child : node.children) items.push_back(take_value(child));
    return items;
}

void make_canonical(Document& document, Format format, const ReadOptions& options, Findings& findings) {
    resolve_choices(document, options.arch);
    respell(document, format, findings);
    check_shapes(document);
}

/// These become folder and module names.
void check_name_part(const Document& document, const char* key, bool stands_alone) {
    const Node* entry = document.root.find(key);
    if (!entry || is_none(*entry)) return;
    const std::string& text = entry->scalar.as_text();
    const Strings parts = split(text, '/');
    const char* problem = nullptr;
    if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; })) {
        problem = "cannot contain a line break or another control character";
    } else if (contains(parts, "..") || contains(parts, ".") || (stands_alone && contains(parts, ""))) {
        problem = "becomes a directory's name, so it cannot be a path such as '..' or '/x'";
    } else if (stands_alone && trim(text).empty()) {
        problem = "cannot be empty";
    }
    if (problem) throw Error::input("'" + entry->key + "' " + problem, document.position_of(*entry));
}

void check_identity(const Document& document, Findings& findings) {
    for (const std::string key : {"name", "version", "toolchain"}) {
        const Node* entry = document.root.find(key);
        if (entry && !is_none(*entry)) continue;
        Strings keys;
        for (const Node& other : document.root.children) keys.push_back(other.key);
        std::erase_if(keys, [&](const std::string& other) { return find_core_parameter(other) != nullptr; });
        Error error =
            Error::input("the recipe needs a '" + key + "'", document.position_of(entry ? *entry : document.root));
        for (const std::string& nearest : nearest_names(key, keys, 1)) {
            error.position = document.position_of_key(*document.root.find(nearest));
            error.suggestion = "is '" + nearest + "' a misspelling of it?";
        }
        throw Error(std::move(error));
    }
    for (const char* key : {"name", "version", "modaltsoftname"}) check_name_part(document, key, true);
    for (const char* key : {"versionprefix", "versionsuffix"}) check_name_part(document, key, false);
    for (const std::string key : {"homepage", "description"}) {
        if (document.root.find(key)) continue;
        findings.push_back(
            {Severity::warning, "missing-parameter", "the recipe has no '" + key + "'", {document.file}});
    }
}

}  // namespace

Position Recipe::position_of(const List& path) const {
    Position position{file};
    const Node* node = places.get();
    for (const Value& step : path) {
        if (!node) break;
        if (step.is_text()) {
            node = node->find(step.as_text());
        } else {
            const auto index = static_cast<std::size_t>(step.as_integer());
            node = index < node->children.size() ? &node->children[index] : nullptr;
        }
        if (!node || (node->line == 0 && node->key_line == 0)) continue;
        position.line = node->key_line > 0 ? node->key_line : node->line;
        position.column = node->key_line > 0 ? node->key_column : node->column;
    }
    return position;
}

bool is_recipe_file(std::string_view path) {
    return is_toml_file(path) || has_extension(path, ".eb");
}

bool is_toml_file(std::string_view path) {
    return has_extension(path, ".toml");
}

Recipe read_recipe(const std::string& path, const ReadOptions& options) {
    return parse_recipe(read_text_file(path), path, options);
}

Recipe parse_recipe(std::string_view text, const std::string& file, const ReadOptions& options) {
    Recipe recipe{.file = file};
    const Format format = is_toml_file(file) ? Format::toml : Format::easyconfig;
    Document document;
    if (format == Format::toml) {
        document = parse_toml(text, file);
    } else {
        python::Easyconfig read =
            python::evaluate_easyconfig(text, file, options, is_surely_parameter, recipe.findings);
        document = std::move(read.document);
        recipe.variables = std::move(read.variables);
    }
    make_canonical(document, format, options, recipe.findings);
    check_identity(document, recipe.findings);
    recipe.parameters = std::move(take_value(document.root).as_dict());
    recipe.places = std::make_shared<const Node>(std::move(document.root));
    return recipe;
}

Dict canonical_parameters(const Dict& parameters, const ReadOptions& options) {
    Document document{.root = to_node(parameters)};
    Findings findings;
    make_canonical(document, Format::toml, options, findings);
    if (!findings.empty()) throw Error::input(findings.front().message);
    return std::move(take_value(document.root).as_dict());
}

}  // namespace blocksmith::recipe
