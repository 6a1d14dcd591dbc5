#include "toolchain/assembly.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>
#include <blocksmith/version.hpp>

#include <algorithm>

namespace blocksmith::toolchain {
namespace {

/// What the value must be; null if it is that.
const char* type_problem(const std::string& type, const Value& value) {
    // Easyconfigs also write 0, 1 and "True" for a switch, and False for no text.
    const bool is_switch = value.is_bool() || value == 0 || value == 1 || value == "True";
    if (type == "text") return value.is_text() || value == false ? nullptr : "text";
    if (type == "bool|text") return is_switch || value.is_text() ? nullptr : "true, false or text";
    if (type == "bool") return is_switch ? nullptr : "true or false";
    const auto is_text = [](const Value& item) { return item.is_text(); };
    return value.is_list() && std::all_of(value.items().begin(), value.items().end(), is_text) ? nullptr
                                                                                               : "a list of texts";
}

}  // namespace

Strings Part::filled(const Value& texts) const {
    Strings result = texts.texts();
    for (std::string& text : result)
        text = fill_in(replace_all(text, "{version}", software.version), table["words"].entries());
    return result;
}

std::string Part::label() const {
    const Strings names = table["software"].texts();
    if (!software.name.empty()) return join_words({software.name, software.version});
    return names.empty() ? table["family"].text_or("the vendor's library") : names.back();
}

Assembly::Assembly(const Definition& definition, const Parts& parts, const Inputs& inputs) : inputs_(inputs) {
    const auto variant = std::find_if(definition.variants.begin(), definition.variants.end(),
                                      [&](const Definition::Variant& item) { return is_component(item.component); });
    const Strings& names = variant == definition.variants.end() ? definition.parts : variant->parts;
    for (const std::string& name : names) merge_tables(specs_, parts.get(name)["options"].entries());
    check_options(definition);

    for (const auto& [name, spec] : specs_)
        result.options.set(name, given_.contains(name) ? given_[name] : spec["default"]);
    if (specs_.contains("debug") && !recipe_sets("debug"))
        result.options.set("debug", inputs.options.keep_debug_symbols);
    for (const std::string& name : names) add_part(parts.get(name));
}

void Assembly::check_options(const Definition& definition) {
    for (const auto& [name, value] : inputs_.toolchainopts) {
        const Value* spec = specs_.find(name);
        if (!spec && definition.name == "system") {
            report(Severity::warning, "ignored-toolchainopt",
                   "the system toolchain sets no flags, so the option '" + name + "' has no effect");
        } else if (!spec) {
            const std::string nearest = did_you_mean(name, specs_.keys());
            report(Severity::error, "unknown-toolchainopt",
                   "the toolchain " + definition.name + " has no option '" + name + "'" +
                       (nearest.empty() ? "" : "; " + nearest));
        } else if (value.is_none()) {
            continue;
        } else if (const char* expected = type_problem((*spec)["type"].text_or("bool"), value)) {
            report(Severity::error, "wrong-toolchainopt",
                   "the toolchain option '" + name + "' must be " + expected + ", not " + to_json(value));
        } else {
            given_.set(name, value.is_integer() || value == "True" ? Value(value.truthy()) : value);
        }
    }
}

void Assembly::add_part(const Dict& table) {
    Part part{table};
    locate(part);
    for (const Value& item : table["cases"].items()) {
        const Value& when = item["when"];
        const List conditions = when.is_list() ? when.as_list() : List{when};
        const auto applies = [&](const Value& condition) { return holds(condition.as_dict(), part); };
        if (std::none_of(conditions.begin(), conditions.end(), applies)) continue;
        merge_tables(part.table, item.as_dict());
        if (item.as_dict().contains("software")) locate(part);
        // Later cases may ask about an option whose default this one changes.
        for (const auto& [name, spec] : item["options"].entries()) {
            if (!recipe_sets(name) && !spec["default"].is_none()) result.options.set(name, spec["default"]);
        }
    }
    merge_tables(specs_, part["options"].entries());
    parts_.push_back(std::move(part));
}

void Assembly::locate(Part& part) const {
    for (const std::string& name : part["software"].texts()) {
        if (auto found = find_software(name)) {
            part.software = std::move(*found);
            return;
        }
    }
    for (const std::string& variable : part["root_variables"].texts()) {
        if (part.software.root.empty()) part.software.root = value_of(inputs_.loaded, variable);
    }
}

bool Assembly::holds(const Dict& condition, const Part& part) const {
    const Part* mpi = part_for("mpi");
    const Dict facts{{"arch", inputs_.arch},
                     {"vendor", inputs_.cpu_vendor},
                     {"microarchitecture", inputs_.microarchitecture},
                     {"compiler", (parts_.empty() ? part : compiler())["family"]},
                     {"mpi", mpi ? (*mpi)["family"] : Value()}};
    for (const auto& [key, wanted] : condition) {
        const Strings texts = wanted.texts();
        if (facts.contains(key) && !contains(texts, facts[key].text_or())) return false;
        for (const std::string& text : texts) {
            // An unknown version counts as the newest.
            if (key == "version" && !version_in(part.software.version.empty() ? "99999" : part.software.version, text))
                return false;
            if (key == "with" && !find_software(text)) return false;
            if (key == "on" && !option(text).truthy()) return false;
            if (key == "unset" && recipe_sets(text)) return false;
        }
    }
    return true;
}

bool Assembly::is_component(const std::string& name) const {
    return std::any_of(inputs_.components.begin(), inputs_.components.end(),
                       [&](const Software& component) { return component.name == name; });
}

const Part* Assembly::part_for(std::string_view role) const {
    for (const Part& part : parts_) {
        if (part["role"] == role || part.table.contains(role)) return &part;
    }
    return nullptr;
}

Software Assembly::complete(Software software) const {
    if (software.root.empty()) software.root = software_variable(inputs_.loaded, "ROOT", software.name);
    if (software.version.empty()) software.version = software_variable(inputs_.loaded, "VERSION", software.name);
    return software;
}

std::optional<Software> Assembly::find_software(const std::string& name) const {
    for (const Software& component : inputs_.components) {
        if (component.name == name) return complete(component);
    }
    if (inputs_.toolchain.name == name) return complete(inputs_.toolchain);
    Software loaded = complete({name});
    return loaded.root.empty() ? std::nullopt : std::optional(std::move(loaded));
}

Strings Assembly::existing(const std::string& root, const Strings& names) const {
    Strings paths;
    for (const std::string& name : root.empty() ? Strings() : names) {
        if (std::string path = join_path(root, name); inputs_.exists(path)) paths.push_back(std::move(path));
    }
    return paths;
}

void Assembly::set(const std::string& name, std::string value, std::string why) {
    std::erase_if(result.variables, [&](const Variable& variable) { return variable.name == name; });
    result.variables.push_back({name, std::move(value), std::move(why)});
}

void Assembly::report(Severity severity, std::string id, std::string message) {
    result.findings.push_back({severity, std::move(id), std::move(message), inputs_.position});
}

std::string software_variable(const Environment& loaded, std::string_view kind, std::string_view name) {
    const std::string spelled = replace_all(replace_all(replace_all(name, "+", "plus"), "-", "min"), ".", "");
    return value_of(loaded, "EB" + std::string(kind) + to_upper(spelled));
}

std::string fill_in(std::string text, const Dict& words) {
    for (const auto& [word, value] : words) {
        const std::string placeholder = "{" + word + "}";
        text = replace_all(text, placeholder, value.as_text());
    }
    return text;
}

std::string prefixed(std::string_view prefix, const Strings& items) {
    return items.empty() ? "" : std::string(prefix) + join(items, " " + std::string(prefix));
}

}  // namespace blocksmith::toolchain
