#include "host/keys.hpp"
#include "host/microarchitectures.hpp"
#include "recipe/parameters.hpp"
#include "rules/condition.hpp"
#include "rules/keys.hpp"
#include "rules/near_misses.hpp"
#include "settings/settings.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

std::size_t cost_of(const Condition& condition) {
    static const Strings keys = names_of(condition_keys);
    if (condition.kind == Condition::Kind::test) {
        return static_cast<std::size_t>(std::ranges::find(keys, condition.key) - keys.begin());
    }
    std::size_t most = 0;
    for (const Condition& part : condition.parts) most = std::max(most, cost_of(part));
    return most;
}

Condition test_of(const Field& field, std::string key, std::string detail, Expectation expected) {
    return {.kind = Condition::Kind::test,
            .key = std::move(key),
            .detail = std::move(detail),
            .expected = std::move(expected),
            .written = to_json(to_value(field.node())),
            .position = field.position()};
}

std::vector<Field> entries_of(const Field& field, const Strings& keys = {}) {
    if (!keys.empty()) field.allow_keys(keys);
    if (field.entries().empty()) throw field.error("cannot be empty");
    return field.entries();
}

/// "CUDA", "CUDA/12.1" or {name = "CUDA", version = ">=12"}.
Expectation expect_software(const Field& field, const Strings& keys) {
    return expect_one_of(field, [&](const Field& one) {
        Expectation table{.kind = Expectation::Kind::table};
        if (!one.node().is_table()) {
            const std::size_t slash = one.text().find('/');
            table.parts.push_back(pattern_expectation(one.text().substr(0, slash), "name"));
            if (slash != std::string::npos) {
                table.parts.push_back(version_expectation(one.text().substr(slash + 1), one, "version"));
            }
            return table;
        }
        for (const Field& entry : entries_of(one, keys)) {
            Expectation part = entry.key() == "name" ? expect_text(entry)
                               : entry.key() == "version"
                                   ? expect_version(entry)
                                   : Expectation{.kind = Expectation::Kind::truth, .truth = entry.boolean()};
            part.key = entry.key();
            table.parts.push_back(std::move(part));
        }
        return table;
    });
}

Expectation expect_capability(const Field& field) {
    return expect_one_of(field, [](const Field& one) {
        if (!one.text().starts_with("gfx")) return version_expectation(one.text(), one);
        throw one.error("is for NVIDIA's GPUs").with_suggestion("write gpu.target for AMD's");
    });
}

Condition read_gpu(const Field& field) {
    if (field.node().scalar.is_bool()) return test_of(field, "gpu", "", expect_anything(field));
    Condition test = test_of(field, "gpu", "", {.kind = Expectation::Kind::table});
    for (const Field& entry : entries_of(field, names_of(gpu_keys))) {
        const std::string& key = entry.key();
        if (key == "count") {
            test.count = expect_number(entry);
            continue;
        }
        Expectation part = key == "vendor"               ? expect_known(entry, host::gpu_vendors())
                           : key == "compute_capability" ? expect_capability(entry)
                           : key == "memory_mib"         ? expect_number(entry)
                           : key == "driver"             ? expect_version(entry)
                                                         : expect_text(entry);
        part.key = key;
        test.expected.parts.push_back(std::move(part));
    }
    return test;
}

Expectation expect_hardware(const Field& entry, const std::string& configs) {
    const std::string& key = entry.key();
    if (key == "cores" || key == "memory_mib") return expect_number(entry);
    if (key == "version") return expect_version(entry);
    if (key == "name" || key == "model") return expect_text(entry);
    if (key == "features")
        return expect_one_of(entry, [](const Field& one) { return pattern_expectation(to_lower(one.text())); });
    const host::Microarchitectures& processors = host::Microarchitectures::of(configs);
    return expect_known(entry, key == "arch"     ? processors.architectures()
                               : key == "vendor" ? processors.vendors()
                                                 : processors.names());
}

Condition read_table(const Field& table, const std::string& configs);

Condition read_group(const Field& field, const std::string& configs) {
    Condition group{.kind = field.key() == "all"   ? Condition::Kind::all
                            : field.key() == "any" ? Condition::Kind::any
                                                   : Condition::Kind::negation};
    const bool is_single = group.kind == Condition::Kind::negation && field.node().is_table();
    for (const Field& item : is_single ? std::vector{field} : field.items())
        group.parts.push_back(read_table(item, configs));
    if (group.parts.empty()) throw field.error("cannot be empty");
    return group;
}

void read_entry(const Field& field, const std::string& configs, std::vector<Condition>& parts) {
    const std::string& key = field.key();
    const auto add = [&](Expectation expected) { parts.push_back(test_of(field, key, "", std::move(expected))); };
    if (key == "all" || key == "any" || key == "not") return parts.push_back(read_group(field, configs));
    if (key == "gpu") return parts.push_back(read_gpu(field));
    if (key == "version") return add(expect_version(field));
    const bool is_part = key == "extension" || key == "component";
    if (is_part && field.node().scalar.is_bool()) return add(expect_anything(field));
    if (is_part || key == "toolchain") return add(expect_software(field, names_of(software_keys)));
    if (key == "dependency") return add(expect_software(field, names_of(software_keys, dependency_keys)));
    if (contains(Strings{"name", "versionsuffix", "easyblock", "installpath"}, key)) return add(expect_text(field));

    Strings keys;
    if (key == "cpu") keys = names_of(cpu_keys);
    if (key == "host") keys = names_of(host_keys);
    if (key == "os") keys = names_of(os_keys);
    for (const Field& entry : entries_of(field, keys)) {
        if (key == "setting" && !find_setting(entry.key()))
            throw entry.error("names no setting").with_suggestion(did_you_mean(entry.key(), setting_names()));
        if (key == "environment" && !is_variable_name(entry.key())) throw entry.error("is not a valid variable name");
        parts.push_back(test_of(entry, key, key == "parameter" ? parameter_name(entry.key(), entry) : entry.key(),
                                keys.empty() ? expect_anything(entry) : expect_hardware(entry, configs)));
    }
}

Condition read_table(const Field& table, const std::string& configs) {
    static const Strings keys = names_of(condition_keys);
    Condition all{.written = to_json(to_value(table.node()))};
    for (const Field& entry : entries_of(table, keys)) read_entry(entry, configs, all.parts);
    std::ranges::stable_sort(all.parts, {}, cost_of);
    return all;
}

}  // namespace

Condition read_condition(const Field& when, const std::string& configs) {
    return when.entries().empty() ? Condition() : read_table(when, configs);
}

std::string parameter_name(const std::string& written, const Field& field) {
    std::string name(recipe::classic_name(written));
    if (recipe::find_core_parameter(name)) return name;
    // Short names are too easily one letter from each other.
    constexpr std::size_t shortest = 7;
    for (const recipe::Parameter& core : recipe::core_parameters()) {
        if (core.name.size() < shortest || !is_one_slip_apart(name, core.name)) continue;
        throw field.error("names no parameter").with_suggestion("did you mean '" + std::string(core.name) + "'?");
    }
    return name;
}

}  // namespace blocksmith::rules
