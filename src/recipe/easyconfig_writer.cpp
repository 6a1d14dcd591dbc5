#include "recipe/easyconfig_writer.hpp"

#include "recipe/canonical.hpp"
#include "recipe/editing.hpp"
#include "recipe/keys.hpp"
#include "recipe/parameters.hpp"
#include "recipe/python/easyconfig.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>
#include <map>

namespace blocksmith::recipe {
namespace {

std::string in_brackets(const Strings& items, bool is_tuple) {
    return is_tuple ? "(" + join(items, ", ") + (items.size() == 1 ? ",)" : ")") : "[" + join(items, ", ") + "]";
}

bool has_only(const Value& table, const Strings& keys) {
    return table.is_dict() &&
           std::ranges::all_of(table.as_dict().keys(), [&](const std::string& key) { return contains(keys, key); });
}

/// Undoes respell(). EasyBuild tells tuples from lists, and our parameters do not.
class Writer {
public:
    explicit Writer(const Document& original) : scalars_("", original.file) { note_shapes(original.root); }

    std::string parameter(const std::string& name, const Value& value) const {
        if (name == "checksums") return each(value, &Writer::checksum);
        if (name.ends_with("dependencies") && name != "osdependencies") return each(value, &Writer::dependency);
        if (name.ends_with("patches")) return each(value, &Writer::patch);
        if (name == "exts_list" || name == "components") return each(value, &Writer::child);
        if (name == "exts_default_options" || name == "default_component_specs") return options(value.entries());
        return plain(value);
    }

private:
    using Spelling = std::string (Writer::*)(const Value&) const;

    void note_shapes(const Node& node) {
        if (node.is_sequence()) was_tuple_.emplace(to_json(to_value(node)), node.shape == Node::Shape::tuple);
        for (const Node& child : node.children) note_shapes(child);
    }

    std::string each(const Value& all, Spelling spell, bool is_tuple = false) const {
        Strings items;
        if (all.is_list()) {
            for (const Value& item : all.as_list()) items.push_back((this->*spell)(item));
            return in_brackets(items, is_tuple);
        }
        if (!all.is_dict()) return scalars_.literal(all);
        for (const auto& [key, item] : all.as_dict()) items.push_back(plain(key) + ": " + (this->*spell)(item));
        return "{" + join(items, ", ") + "}";
    }

    /// A sequence that the easyconfig did not have is a list, or else a tuple if it is in a list.
    std::string sequence(const Value& list, bool is_tuple) const {
        if (const auto known = was_tuple_.find(to_json(list)); known != was_tuple_.end()) is_tuple = known->second;
        return each(list, is_tuple ? &Writer::plain : &Writer::in_list, is_tuple);
    }

    std::string in_list(const Value& value) const {
        if (has_only(value, {"any"}) && value["any"].is_list()) return each(value["any"], &Writer::plain, true);
        return value.is_list() ? sequence(value, true) : plain(value);
    }

    std::string plain(const Value& value) const {
        return value.is_list() ? sequence(value, false) : each(value, &Writer::plain);
    }

    std::string checksum(const Value& value) const {
        if (value["any"].is_list()) return each(value["any"], &Writer::checksum, true);
        const bool is_typed =
            value.is_list() && value.items().size() == 2 && is_checksum_algorithm(value.items().front().text_or());
        return each(value, &Writer::checksum, is_typed);
    }

    std::string dependency(const Value& value) const {
        if (value.is_list()) return each(value, &Writer::dependency);
        if (has_only(value, {"external"})) return in_brackets({plain(value["external"]), "EXTERNAL_MODULE"}, true);
        if (!has_only(value, {"name", "version", "versionsuffix", "toolchain"})) return plain(value);
        Strings items{plain(value["name"]), plain(value["version"]), plain(value["versionsuffix"].text_or())};
        if (value["toolchain"].truthy()) items.push_back(plain(value["toolchain"]));
        return in_brackets(items, true);
    }

    /// Only in this form may the file have any name.
    std::string patch(const Value& value) const {
        if (!has_only(value, {"name", "level"}) || value["level"].is_none()) return plain(value);
        return in_brackets({plain(value["name"]), plain(value["level"])}, true);
    }

    std::string options(const Dict& table) const {
        Strings entries;
        for (const auto& [name, value] : table) entries.push_back(plain(name) + ": " + parameter(name, value));
        return "{" + join(entries, ", ") + "}";
    }

    std::string child(const Value& value) const {
        if (!value.is_dict()) return plain(value);
        if (has_only(value, {"name"})) return plain(value["name"]);
        Dict own = value.as_dict();
        for (const char* key : {"name", "version"}) own.erase(key);
        return in_brackets({plain(value["name"]), plain(value["version"]), options(own)}, true);
    }

    RecipeText scalars_;
    std::map<std::string, bool> was_tuple_;
};

/// To EasyBuild, a name is a parameter whether or not the file reads it again.
Dict with_locals(Dict parameters) {
    const Dict locals = core::local_variables(parameters).entries();
    parameters.erase("local_variables");
    parameters.update(locals);
    return parameters;
}

Strings differing(const Dict& left, const Dict& right) {
    Strings names;
    for (const Dict* side : {&left, &right}) {
        for (const std::string& name : side->keys()) {
            if (left[name] != right[name] && !contains(names, name)) names.push_back(name);
        }
    }
    return names;
}

}  // namespace

std::string easyconfig_with(const Dict& parameters, const std::string& text, const std::string& file,
                            const ReadOptions& options) {
    const auto parameters_in = [&](const std::string& some) {
        return with_locals(parse_recipe(some, file, options).parameters);
    };
    Findings repeated;
    const Document original = python::evaluate_easyconfig(text, file, options, is_surely_parameter, repeated).document;
    const Writer writer(original);
    const Dict wanted = with_locals(parameters), had = parameters_in(text);
    RecipeText start(text, file);
    std::string end;
    for (const std::string& name : differing(wanted, had)) {
        // EasyBuild takes this one from the first line that looks like it.
        if (name == "easyblock") {
            if (wanted[name].truthy()) start.set(name, wanted[name]);
            continue;
        }
        for (const std::string& other : other_names(name)) {
            if (original.root.find(other)) end += "del " + other + "\n";
        }
        if (wanted.contains(name)) {
            end += name + " = " + writer.parameter(name, wanted[name]) + "\n";
        } else if (original.root.find(name) || !find_core_parameter(name)) {
            end += "del " + name + "\n";
        }
    }
    std::string result = start.bytes() + (end.empty() ? "" : "\n\n# What the site's rules change\n" + end);
    if (const Strings wrong = differing(wanted, parameters_in(result)); !wrong.empty())
        throw Error::input("the changed '" + wrong.front() + "' cannot be written into an easyconfig", {file});
    return result;
}

}  // namespace blocksmith::recipe
