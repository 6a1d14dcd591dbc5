#include "recipe/canonical.hpp"

#include "recipe/keys.hpp"
#include "recipe/parameters.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::recipe {
namespace {

/// As much of the node as a type looks at, since copying all of it would double the time to read a recipe.
Value outline(const Node& node) {
    if (node.is_table()) return Dict();
    if (!node.is_sequence()) return node.scalar.is_text() ? Value("") : node.scalar;
    for (const Node& item : node.children) {
        if (!item.scalar.is_text()) return List{item.is_sequence() ? List() : outline(item)};
    }
    return List();
}

/// Each method takes the node and the name of the parameter that it belongs to.
class Checker {
public:
    explicit Checker(const Document& document) : document_(document) {}

    void check_parameters(const Node& table) const {
        for (const Node& entry : table.children) {
            if (is_none(entry)) continue;
            if (const Parameter* parameter = find_core_parameter(entry.key))
                check_type(entry, parameter->type, entry.key);
            check_structure(entry, entry.key);
        }
        check_multi_deps(table);
        check_hidden_dependencies(table);
    }

private:
    Error error(const Node& node, std::string_view name, const std::string& problem) const {
        return Error::input("'" + std::string(name) + "' " + problem, document_.position_of(node));
    }

    void check_type(const Node& node, std::string_view type, std::string_view name) const {
        if (node.scalar.is_text() && (type == "text" || type.starts_with("text|"))) return;  // most of a recipe
        const auto problem = type_problem(outline(node), type);
        if (!problem) return;
        const bool is_number = node.scalar.is_real() || node.scalar.is_integer();
        if (name == "version" && is_number) {
            throw error(node, name, "is a number, and a number loses digits such as a last 0: quote the version");
        }
        const bool has_stray_comma = node.shape == Node::Shape::tuple && node.children.size() == 1;
        throw error(node, name, *problem)
            .with_suggestion(has_stray_comma ? "a comma after a value makes it a tuple" : "");
    }

    void require_type(const Node& node, std::string_view type, std::string_view name) const {
        if (is_none(node)) throw error(node, name, "cannot hold none here");
        check_type(node, type, name);
    }

    void check_table(const Node& table, std::string_view name, Keys keys) const {
        for (const Node& entry : table.children) {
            const auto key = std::ranges::find_if(keys, [&](const Key& k) { return k.name == entry.key; });
            if (key == keys.end()) throw unknown_key(entry, name, keys);
            check_type(entry, key->type, entry.key);
        }
        for (const Key& key : keys) {
            if (key.required) require_entry(table, key.name, name);
        }
    }

    void require_entry(const Node& table, std::string_view key, std::string_view name) const {
        const Node* entry = table.find(key);
        if (entry && !is_none(*entry) && (!entry->scalar.is_text() || entry->scalar.truthy())) return;
        throw error(entry ? *entry : table, name, "needs a '" + std::string(key) + "' here");
    }

    Error unknown_key(const Node& entry, std::string_view name, Keys keys) const {
        const Strings names = names_of(keys);
        const std::string nearest = did_you_mean(entry.key, names);
        return Error::input("unknown key '" + entry.key + "' in '" + std::string(name) + "'",
                            document_.position_of_key(entry))
            .with_suggestion(nearest.empty() ? "the keys here are " + join(names, ", ") : nearest);
    }

    void check_structure(const Node& entry, std::string_view name) const {
        const auto each = [&](void (Checker::*check)(const Node&, std::string_view) const) {
            for (const Node& item : entry.children) (this->*check)(item, name);
        };
        if (name == "checksums") return each(&Checker::check_checksum);
        if (name == "source_urls") return each(&Checker::check_folder);
        if (name == "sources" || name == "data_sources") return each(&Checker::check_source);
        if (name == "patches" || name == "postinstallpatches") return each(&Checker::check_patch);
        if (name == "dependencies" || name == "hiddendependencies") return each(&Checker::check_dependency);
        if (name == "builddependencies") {
            return each(has_rounds(entry) ? &Checker::check_round : &Checker::check_dependency);
        }
        if (name == "osdependencies") return each(&Checker::check_alternatives);
        if (name == "exts_list") return each(&Checker::check_child);
        if (name == "components" && lists_children(entry)) return each(&Checker::check_child);
        if (name == "toolchain") return check_toolchain(entry, name);
        if (name == "sanity_check_paths") return check_sanity_paths(entry, name);
        if (name == "source_tmpl") return check_type(entry, "text", name);
        if (name == "exts_default_options" || name == "default_component_specs") {
            check_type(entry, "table", name);
            check_parameters(entry);
        }
    }

    static bool has_rounds(const Node& list) { return !list.children.empty() && list.children[0].is_sequence(); }

    static bool lists_children(const Node& list) {
        return list.is_sequence() &&
               std::ranges::any_of(list.children, [](const Node& item) { return item.shape != Node::Shape::scalar; });
    }

    void check_toolchain(const Node& node, std::string_view name) const {
        if (!node.is_table())
            throw error(node, name, R"(must be "system", or a name and version such as "foss/2023a")");
        check_table(node, name, toolchain_keys);
    }

    /// Names and versions become parts of paths.
    void check_no_path(const Node& table, std::string_view name) const {
        for (const char* key : {"name", "version"}) {
            const Node* entry = table.find(key);
            if (!entry || !entry->scalar.is_text()) continue;
            const std::string& text = entry->scalar.as_text();
            if (text.starts_with('/') || (contains(text, "..") && contains(split(text, '/'), "..")))
                throw error(*entry, name, "has a " + entry->key + ", which cannot be a path such as '..' or '/x'");
        }
    }

    void check_dependency(const Node& node, std::string_view name) const {
        if (!node.is_table()) {
            throw error(node, name, "contains something that is not a dependency")
                .with_suggestion(
                    R"(write "zlib/1.3" in TOML, or (name, version[, versionsuffix[, toolchain]]) in an easyconfig)");
        }
        if (node.find("external")) return check_table(node, name, external_keys);
        check_table(node, name, dependency_keys);
        if (const Node* toolchain = node.find("toolchain")) check_toolchain(*toolchain, "toolchain");
    }

    void check_round(const Node& node, std::string_view name) const {
        if (!node.is_sequence()) throw error(node, name, "mixes dependencies with lists of them");
        for (const Node& item : node.children) check_dependency(item, name);
    }

    void check_multi_deps(const Node& table) const {
        const Node* multi_deps = table.find("multi_deps");
        if (!multi_deps || multi_deps->children.empty()) return;
        for (const Node& versions : multi_deps->children) {
            require_type(versions, "texts", "multi_deps");
            if (versions.children.empty() || versions.children.size() != multi_deps->children[0].children.size()) {
                throw error(versions, "multi_deps", "needs the same number of versions, at least one, for each name");
            }
        }
        if (const Node* listed = table.find("builddependencies"); listed && has_rounds(*listed)) {
            throw error(*listed, "builddependencies", "cannot be a list of lists beside 'multi_deps'");
        }
    }

    static bool lists(const Node* list, const Node& dependency) {
        const auto text = [](const Node& table, const char* key) {
            const Node* entry = table.find(key);
            return entry ? entry->scalar : Value();
        };
        return list && std::ranges::any_of(list->children, [&](const Node& item) {
                   if (item.is_sequence()) return lists(&item, dependency);
                   const auto keys = {"name", "version", "versionsuffix", "external"};
                   return std::ranges::all_of(keys, [&](auto key) { return text(item, key) == text(dependency, key); });
               });
    }

    void check_hidden_dependencies(const Node& table) const {
        const Node* hidden = table.find("hiddendependencies");
        if (!hidden) return;
        for (const Node& item : hidden->children) {
            if (lists(table.find("dependencies"), item) || lists(table.find("builddependencies"), item)) continue;
            throw error(item, hidden->key, "can only repeat what 'dependencies' or 'builddependencies' lists");
        }
    }

    void check_folder(const Node& node, std::string_view name) const {
        require_type(node, "text|texts", name);
        if (node.is_sequence() && node.children.size() != 2) {
            throw error(node, name, "takes a URL, or a URL and what follows the file name");
        }
    }

    void check_source(const Node& node, std::string_view name) const {
        require_type(node, "text|table", name);
        if (!node.is_table()) return;
        check_table(node, name, source_keys);
        if (const Node* folders = node.find("source_urls")) check_structure(*folders, folders->key);
    }

    void check_patch(const Node& node, std::string_view name) const {
        require_type(node, "text|table", name);
        if (!node.is_table()) return;
        check_table(node, name, patch_keys);
        const Node* level = node.find("level");
        if (node.find("copy") && (level || node.find("sourcepath"))) {
            throw error(node, name, "has a file to copy, which takes no 'level' or 'sourcepath'");
        }
        const std::int64_t number = level ? level->scalar.integer_or(0) : 0;
        if (number < 0 || number > 1000) throw error(*level, "level", "must be from 0 to 1000");
    }

    void check_checksum(const Node& node, std::string_view name) const {
        if (node.scalar.is_text()) return;
        const auto& items = node.children;
        if (node.is_sequence() && items.size() == 2 && items[0].scalar.is_text() &&
            is_checksum_algorithm(items[0].scalar.as_text())) {
            return require_type(items[1], "text|integer", name);
        }
        check_type(node, "text|list|table", name);
        if (node.shape != Node::Shape::scalar && items.empty())
            throw error(node, name, "contains an empty list or table");
        for (const Node& item : items) {
            // None means "do not check", which would switch off the checksums beside it.
            if (node.is_sequence()) require_type(item, "any", name);
            check_checksum(item, name);
        }
    }

    void check_alternatives(const Node& node, std::string_view name) const {
        const Node* any = find_sole_entry(node, "any");
        require_type(any ? *any : node, any ? "texts" : "text", name);
    }

    void check_sanity_paths(const Node& table, std::string_view name) const {
        check_table(table, name, sanity_path_keys);
        for (const Node& paths : table.children) {
            for (const Node& path : paths.children) check_alternatives(path, name);
        }
    }

    void check_child(const Node& node, std::string_view name) const {
        if (!node.is_table()) throw error(node, name, "takes a name, a version and a table of options for each item");
        require_entry(node, "name", name);
        check_no_path(node, name);
        check_parameters(node);
    }

    const Document& document_;
};

}  // namespace

void check_shapes(const Document& document) {
    Checker(document).check_parameters(document.root);
}

}  // namespace blocksmith::recipe
