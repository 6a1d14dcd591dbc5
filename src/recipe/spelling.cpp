#include "recipe/canonical.hpp"

#include "recipe/parameters.hpp"
#include "system/pattern.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::recipe {
namespace {

using Shape = Node::Shape;

bool is_choice(const Node& node) {
    return find_sole_entry(node, "by_arch") != nullptr;
}

bool has_text(const Node& node, std::string_view text) {
    return node.scalar.is_text() && node.scalar.as_text() == text;
}

/// Moves the node into a new list or table in its place.
void wrap(Node& node, Shape shape, const char* key = "") {
    Node outer = node_like(node, shape);
    add_entry(outer, key, std::move(node));
    node = std::move(outer);
}

void wrap_lone_text(Node& node) {
    if (node.scalar.is_text()) wrap(node, Shape::list);
}

/// Makes a table of a sequence that has at least `least` items and a key for each.
bool name_items(Node& node, std::size_t least, std::initializer_list<const char*> keys) {
    if (!node.is_sequence() || node.children.size() < least || node.children.size() > keys.size()) return false;
    const auto* key = keys.begin();
    for (Node& child : node.children) child.key = *key++;
    node.shape = Shape::table;
    return true;
}

void make_name_and_version(Node& node, std::string_view name, std::string_view version) {
    Node table = node_like(node, Shape::table);
    add_entry(table, "name", node_like(node, Value(name)));
    add_entry(table, "version", node_like(node, Value(version)));
    node = std::move(table);
}

void split_name_and_version(Node& node, char separator) {
    if (!node.scalar.is_text()) return;
    const std::string_view text = node.scalar.as_text();
    const std::size_t at = text.find(separator);
    if (at != std::string_view::npos) make_name_and_version(node, trim(text.substr(0, at)), trim(text.substr(at + 1)));
}

void respell_toolchain(Node& node) {
    if (node.scalar == Value(true) || has_text(node, "system")) make_name_and_version(node, "system", "system");
    split_name_and_version(node, '/');
    split_name_and_version(node, ',');
    name_items(node, 2, {"name", "version", "hidden"});
    Node* name = find_entry(node, "name");
    Node* version = find_entry(node, "version");
    // "dummy" is its name before EasyBuild 4.
    if (name && version && (has_text(*name, "system") || has_text(*name, "dummy"))) {
        name->scalar = version->scalar = "system";
    }
}

bool is_external(const Node& node) {
    return node.is_sequence() && node.children.size() == 2 && has_text(node.children[1], "EXTERNAL_MODULE");
}

void respell_dependency(Node& node) {
    if (is_external(node)) {
        node.children.pop_back();
        name_items(node, 1, {"external"});
    }
    split_name_and_version(node, '/');
    name_items(node, 1, {"name", "version", "versionsuffix", "toolchain"});
    if (!node.is_table()) return;
    std::erase_if(node.children, [](const Node& entry) {
        if (entry.key == "versionsuffix") return is_none(entry) || has_text(entry, "");
        return entry.key == "toolchain" && is_none(entry);
    });
    if (Node* toolchain = find_entry(node, "toolchain")) respell_toolchain(*toolchain);
}

void respell_dependencies(Node& list) {
    if (!list.is_sequence()) return;
    for (Node& item : list.children) respell_dependency(item);
    // A version of false, chosen by architecture, drops the dependency.
    std::erase_if(list.children, [](const Node& item) {
        const Node* version = item.find("version");
        return version && version->scalar == Value(false);
    });
}

/// Tells ["zlib/1.2"] and [("zlib", "1.2")] from ("zlib", "1.2").
bool is_list_of_dependencies(const Node& node) {
    if (!node.is_sequence() || is_external(node)) return false;
    if (node.children.empty()) return true;
    const Value& first = node.children[0].scalar;
    return !first.is_text() || contains(first.as_text(), "/");
}

void respell_build_dependencies(Node& list) {
    if (!list.is_sequence() || !std::ranges::all_of(list.children, is_list_of_dependencies)) {
        return respell_dependencies(list);
    }
    for (Node& round : list.children) respell_dependencies(round);
}

void respell_sources(Node& list) {
    if (list.scalar.is_text() || (list.is_table() && !is_choice(list))) wrap(list, Shape::list);
    if (!list.is_sequence()) return;
    for (Node& item : list.children) {
        name_items(item, 2, {"filename", "extract_cmd"});
        if (Node* urls = find_entry(item, "source_urls")) wrap_lone_text(*urls);
    }
}

void respell_patches(Node& list) {
    if (!list.is_sequence()) return;
    for (Node& item : list.children) {
        if (!item.is_sequence() || item.children.size() != 2 || !item.children[0].scalar.is_text()) continue;
        static const Pattern patch_name(R"((?i)\.(patch|diff)(\.(gz|bz2|xz|zst))?\z)");
        const bool is_patch = patch_name.found_in(item.children[0].scalar.as_text());
        name_items(item, 2, {"name", !item.children[1].scalar.is_text() ? "level" : is_patch ? "sourcepath" : "copy"});
    }
}

/// A tuple holds alternatives, and so does a list within a list; the outer list holds checksums that must all match.
void respell_checksum(Node& node, bool in_list) {
    if (node.is_table()) {
        for (Node& entry : node.children) respell_checksum(entry, false);
    }
    if (!node.is_sequence()) return;
    const bool is_typed = node.children.size() == 2 && node.children[0].scalar.is_text() &&
                          is_checksum_algorithm(node.children[0].scalar.as_text());
    if (is_typed) return;
    for (Node& item : node.children) respell_checksum(item, true);
    if (node.shape == Shape::tuple || in_list) wrap(node, Shape::table, "any");
}

void respell_checksums(Node& list) {
    wrap_lone_text(list);
    if (is_choice(list)) return;
    for (Node& item : list.children) respell_checksum(item, false);
}

void respell_alternatives(Node& list) {
    if (!list.is_sequence()) return;
    for (Node& item : list.children) {
        if (item.is_sequence()) wrap(item, Shape::table, "any");
    }
}

/// "configure, build" and "7.0,8.0" as lists.
void split_into_words(Node& node) {
    Node list = node_like(node, Shape::list);
    for (const std::string& word : split_words(replace_all(node.scalar.as_text(), ",", " ")))
        list.children.push_back(node_like(node, Value(word)));
    replace_content(node, std::move(list));
}

/// ['check', '-j1'] as the words of one command line; no words are no test.
void join_into_text(Node& node) {
    if (!std::ranges::all_of(node.children, [](const Node& item) { return item.scalar.is_text(); })) return;
    const std::string text = join_words(to_value(node).texts());
    replace_content(node, node_like(node, text.empty() ? Value(false) : Value(text)));
}

class Speller {
public:
    Speller(const Document& document, Format format, Findings& findings)
        : document_(document), format_(format), findings_(findings) {}

    void respell_parameters(Node& table) {
        if (!table.is_table()) return;
        bool renamed = false;
        for (Node& entry : table.children) {
            if (const std::string_view classic = classic_name(entry.key); classic != entry.key) {
                entry.key = classic;
                renamed = true;
            }
            if (format_ == Format::easyconfig) tighten_type(entry);
            respell_parameter(entry);
        }
        if (renamed) drop_overridden(table);
    }

private:
    void report(Severity severity, const Node& entry, std::string id, std::string message) {
        findings_.push_back({severity, std::move(id), std::move(message), document_.position_of_key(entry)});
    }

    void drop_overridden(Node& table) {
        for (auto entry = table.children.begin(); entry != table.children.end();) {
            const auto same = [&](const Node& other) { return other.key == entry->key; };
            if (!find_core_parameter(entry->key) || std::none_of(entry + 1, table.children.end(), same)) {
                ++entry;
                continue;
            }
            report(Severity::warning, *entry, "repeated-parameter",
                   "'" + entry->key + "' is set again under its other name; the later counts");
            entry = table.children.erase(entry);
        }
    }

    /// EasyBuild checks few types, so easyconfigs hold 'True' for True and '4' for 4.
    void tighten_type(Node& entry) {
        const Parameter* parameter = find_core_parameter(entry.key);
        if (!parameter) return;
        Value& value = entry.scalar;
        if (parameter->type == "bool" && (value.is_text() || value.is_integer())) {
            if (value.is_text() && to_lower(value.as_text()) == "false") {
                report(Severity::error, entry, "text-as-bool",
                       "'" + entry.key + "' is text, which counts as true; drop the quotes");
            }
            value = value.truthy();
        } else if (entry.key == "maxparallel" && value.is_bool()) {
            value = 1;
        } else if (entry.key == "maxparallel" && value.is_text()) {
            if (const auto number = parse_integer(value.as_text())) value = *number;
        } else if (value.is_text() && (entry.key == "skipsteps" || entry.key.ends_with("_capabilities"))) {
            split_into_words(entry);
        } else if (entry.key == "runtest" && entry.is_sequence()) {
            join_into_text(entry);
        } else if (parameter->type == "list" || parameter->type == "texts" || parameter->type == "table") {
            const bool is_empty = entry.shape == Shape::scalar ? has_text(entry, "") : entry.children.empty();
            if (is_empty) entry = node_like(entry, parameter->type == "table" ? Shape::table : Shape::list);
        }
    }

    void respell_parameter(Node& entry) {
        const std::string_view name = entry.key;
        if (name == "checksums") return respell_checksums(entry);
        if (name == "source_urls") return wrap_lone_text(entry);
        if (name == "sources" || name == "data_sources") return respell_sources(entry);
        if (name == "patches" || name == "postinstallpatches") return respell_patches(entry);
        if (name == "toolchain") return respell_toolchain(entry);
        if (name == "dependencies" || name == "hiddendependencies") return respell_dependencies(entry);
        if (name == "builddependencies") return respell_build_dependencies(entry);
        if (name == "osdependencies") return respell_alternatives(entry);
        if (name == "exts_default_options" || name == "default_component_specs") return respell_parameters(entry);
        if (name == "exts_list" || (name == "components" && lists_children(entry))) return respell_children(entry);
        if (name != "sanity_check_paths" || !entry.is_table()) return;
        for (Node& paths : entry.children) respell_alternatives(paths);
    }

    /// To some easyblocks, `components` is a list of the names of an installer's parts.
    static bool lists_children(const Node& list) {
        return std::ranges::none_of(list.children, [](const Node& item) { return item.shape == Shape::scalar; });
    }

    void respell_children(Node& list) {
        if (!list.is_sequence()) return;
        for (Node& item : list.children) {
            if (item.scalar.is_text()) wrap(item, Shape::table, "name");
            if (item.is_sequence() && item.children.size() == 3 && item.children[2].is_table()) {
                std::vector<Node> options = std::move(item.children[2].children);
                item.children.pop_back();
                name_items(item, 2, {"name", "version"});
                item.children.reserve(2 + options.size());
                for (Node& option : options) add_option(item, std::move(option));
            }
            name_items(item, 1, {"name", "version"});
            respell_parameters(item);
        }
    }

    static void add_option(Node& child, Node option) {
        if (option.key == "name" || option.key == "version") {
            child.children[option.key == "name" ? 0 : 1] = std::move(option);
        } else {
            child.children.push_back(std::move(option));
        }
    }

    const Document& document_;
    Format format_;
    Findings& findings_;
};

}  // namespace

void respell(Document& document, Format format, Findings& findings) {
    Speller(document, format, findings).respell_parameters(document.root);
}

bool is_checksum_algorithm(std::string_view name) {
    constexpr std::string_view algorithms[] = {"sha256", "sha512", "sha1", "md5", "adler32", "crc32", "size"};
    return std::find(std::begin(algorithms), std::end(algorithms), name) != std::end(algorithms);
}

}  // namespace blocksmith::recipe
