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
    return value.is_list() && std::ranges::all_of(value.items(), &Value::is_text) ? nullptr : "a list of texts";
}

}  // namespace

Strings Part::filled(Strings texts) const {
    for (std::string& text : texts) text = fill_in(replace_all(text, "{version}", found.version), words);
    return texts;
}

std::string Part::label() const {
    if (!found.name.empty()) return join_words({found.name, found.version});
    if (!software.empty()) return software.back();
    return family.empty() ? "the vendor's library" : family;
}

Assembly::Assembly(const Definition& definition, const Parts& parts, const Inputs& inputs) : inputs_(inputs) {
    const auto variant = std::ranges::find_if(definition.variants, [&](const Definition::Variant& item) {
        return std::ranges::count(inputs.components, item.component, &Software::name) > 0;
    });
    const Strings& names = variant == definition.variants.end() ? definition.parts : variant->parts;
    for (const std::string& name : names) add_specs(parts.get(name).options);
    check_options(definition);

    for (const auto& [name, spec] : specs_)
        options_.append(name, given_.contains(name) ? given_[name] : encode(spec.default_));
    if (specs_.find("debug") && !recipe_sets("debug")) options_.set("debug", settings()[setting::keep_debug_symbols]);
    for (const std::string& name : names) add_part(parts.get(name));
}

void Assembly::check_options(const Definition& definition) {
    for (const auto& [name, value] : inputs_.toolchainopts) {
        const OptionSpec* spec = specs_.find(name);
        if (!spec && definition.name == "system") {
            report(Severity::warning, "ignored-toolchainopt",
                   "the system toolchain sets no flags, so the option '" + name + "' has no effect");
        } else if (!spec) {
            Strings known;
            for (const auto& entry : specs_) known.push_back(entry.first);
            const std::string nearest = did_you_mean(name, known);
            report(Severity::error, "unknown-toolchainopt",
                   "the toolchain " + definition.name + " has no option '" + name + "'" +
                       (nearest.empty() ? "" : "; " + nearest));
        } else if (value.is_none()) {
            continue;
        } else if (const char* expected = type_problem(spec->type.value_or("bool"), value)) {
            report(Severity::error, "wrong-toolchainopt",
                   "the toolchain option '" + name + "' must be " + expected + ", not " + to_json(value));
        } else {
            given_.set(name, value.is_integer() || value == "True" ? Value(value.truthy()) : value);
        }
    }
}

void Assembly::add_specs(const Table<OptionSpec>& specs) {
    const auto take = [](auto& old, const auto& given) {
        if (given) old = given;
    };
    for (const auto& [name, given] : specs) {
        OptionSpec& spec = specs_.find_or_add(name);
        take(spec.type, given.type);
        take(spec.group, given.group);
        take(spec.language, given.language);
        take(spec.flags, given.flags);
        take(spec.off, given.off);
        take(spec.default_, given.default_);
    }
}

void Assembly::add_part(const PartDefinition& definition) {
    Part part{definition};
    locate(part);
    for (const PartDefinition::Case& item : definition.cases) {
        const auto applies = [&](const Condition& condition) { return holds(condition, part); };
        if (std::ranges::none_of(item.when, applies)) continue;
        decode_into<PartSettings>(item.settings, part);
        const auto changed = decode<PartSettings>(item.settings);
        if (!changed.software.empty()) locate(part);
        // Later cases may ask about an option whose default this one changes.
        for (const auto& [name, spec] : changed.options) {
            if (!recipe_sets(name) && spec.default_) options_.set(name, *spec.default_);
        }
    }
    add_specs(part.options);
    parts_.push_back(std::move(part));
}

void Assembly::locate(Part& part) const {
    for (const std::string& name : part.software) {
        if (auto found = find_software(name)) {
            part.found = std::move(*found);
            return;
        }
    }
    for (const std::string& variable : part.root_variables) {
        if (part.found.root.empty()) part.found.root = value_of(inputs_.loaded, variable);
    }
}

bool Assembly::holds(const Condition& condition, const Part& part) const {
    const auto allows = [](const std::optional<Strings>& wanted, const std::string& fact) {
        return !wanted || contains(*wanted, fact);
    };
    const Part* mpi = part_for(Role::mpi);
    return allows(condition.arch, inputs_.arch) && allows(condition.vendor, inputs_.cpu_vendor) &&
           allows(condition.microarchitecture, inputs_.microarchitecture) &&
           allows(condition.compiler, (parts_.empty() ? part : compiler()).family) &&
           allows(condition.mpi, mpi ? mpi->family : "") &&
           // An unknown version counts as the newest.
           version_in(part.found.version.empty() ? "99999" : part.found.version, condition.version) &&
           std::ranges::all_of(condition.with, [&](const auto& name) { return find_software(name).has_value(); }) &&
           std::ranges::all_of(condition.on, [&](const auto& name) { return option(name).truthy(); }) &&
           std::ranges::none_of(condition.unset, [&](const auto& name) { return recipe_sets(name); });
}

const Part* Assembly::part_for(Role role) const {
    const auto found = std::ranges::find(parts_, role, &Part::role);
    return found == parts_.end() ? nullptr : &*found;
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

std::string fill_in(std::string text, const Table<std::string>& words) {
    for (const auto& [word, value] : words) text = replace_all(text, join({"{", word, "}"}, ""), value);
    return text;
}

std::string prefixed(std::string_view prefix, const Strings& items) {
    return items.empty() ? "" : std::string(prefix) + join(items, " " + std::string(prefix));
}

}  // namespace blocksmith::toolchain
