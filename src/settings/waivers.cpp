#include "settings/waivers.hpp"

#include "document/toml.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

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

/// A rule that refuses a build does so under its own id.
Strings shipped_ids(const Installation& installation) {
    Strings ids = to_value(read_toml(installation.data("configs/findings.toml")).root)["ids"].texts();
    for (const std::string& file : glob_paths(installation.data("hooks"), "*.toml")) {
        const Value rules = to_value(read_toml(file).root);
        for (const Value& rule : rules["rule"].items()) ids.push_back(rule["id"].text_or());
    }
    return ids;
}

bool brings_code(const Settings& settings) {
    static const Strings names{"hooks", "include-easyblocks", "from-pr", "from-commit", "include-easyblocks-from-pr"};
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) { return settings.flag(name); });
}

}  // namespace

Findings check_waivers(const Settings& settings, const Installation& installation, bool is_for_this_call) {
    if (!settings.flag("waive")) return {};
    const Strings known = shipped_ids(installation);
    const Severity severity = is_for_this_call && !brings_code(settings) ? Severity::error : Severity::warning;
    Findings findings;
    for (const std::string& id : settings.list("waive")) {
        if (contains(known, id) || is_written_in(settings.list("hooks"), id) ||
            is_written_in(settings.list("include-easyblocks"), id))
            continue;
        const std::string hint = did_you_mean(id, known);
        findings.push_back({severity,
                            "unknown-waiver",
                            join({"--waive names '", id, "', but no finding is known by that id; ",
                                  hint.empty() ? "an id stands in brackets after its message" : hint},
                                 ""),
                            {}});
    }
    return findings;
}

}  // namespace blocksmith
