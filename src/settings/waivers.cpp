#include "settings/waivers.hpp"

#include "document/toml.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/fields.hpp>

namespace blocksmith {
namespace {

/// Rules, scripts and plugins declare no ids, but nearly always spell them out.
bool is_written_in(const Strings& places, const std::string& id) {
    const Pattern word(R"((?<![\w.+-]))" + Pattern::escape(id) + R"((?![\w.+-]))");
    for (const std::string& place : places) {
        for (const std::string& file : is_directory(place) ? glob_paths(place, "*")
                                       : is_file(place)    ? Strings{place}
                                                           : glob_paths("", place)) {
            if (is_file(file) && word.found_in(try_read_file(file).value_or(""))) return true;
        }
    }
    return false;
}

struct ShippedRule {
    std::string id;
    BLOCKSMITH_FIELDS(id)
};

/// configs/findings.toml, or a file of rules: one that refuses a build does so under its own id.
struct DeclaredIds {
    Strings ids;
    std::vector<ShippedRule> rule;
    BLOCKSMITH_FIELDS(ids, rule)
};

Strings shipped_ids(const Installation& installation) {
    const auto read = [](const std::string& file) { return decode<DeclaredIds>(to_value(read_toml(file).root)); };
    Strings ids = read(installation.data("configs/findings.toml")).ids;
    for (const std::string& file : glob_paths(installation.data("hooks"), "*.toml")) {
        for (const ShippedRule& rule : read(file).rule) ids.push_back(rule.id);
    }
    return ids;
}

bool brings_code(const Settings& settings) {
    return settings.has(setting::hooks) || settings.has(setting::include_easyblocks) ||
           settings.has_any(Trait::from_forge);
}

}  // namespace

Findings check_waivers(const Settings& settings, const Installation& installation, bool is_for_this_call) {
    if (!settings.has(setting::waive)) return {};
    const Strings known = shipped_ids(installation);
    const Severity severity = is_for_this_call && !brings_code(settings) ? Severity::error : Severity::warning;
    Findings findings;
    for (const std::string& id : settings[setting::waive]) {
        if (contains(known, id) || is_written_in(settings[setting::hooks], id) ||
            is_written_in(settings[setting::include_easyblocks], id))
            continue;
        const std::string hint = did_you_mean(id, known);
        findings.push_back({severity, "unknown-waiver",
                            join({"--waive names '", id, "', but no finding is known by that id; ",
                                  hint.empty() ? "an id stands in brackets after its message" : hint},
                                 "")});
    }
    return findings;
}

}  // namespace blocksmith
