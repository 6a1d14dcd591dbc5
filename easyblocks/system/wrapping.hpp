#pragma once

#include <blocksmith/plugin.hpp>

// For modules that stand for software of the system, which stays where it is.

namespace blocksmith::wrapping {

/// An error unless the recipe's version is `found` or "system". `subject` says what was found.
inline void require_version(Step& step, const char* id, const std::string& subject, const std::string& found) {
    if (step.version() == "system" || step.version() == found) return;
    step.error(
        id,
        subject + " is version " + found + ", not " + step.version() + "; set the version to that, or to \"system\"",
        "version");
}

/// The whole `module` step but for search paths. `subject` names the software in reasons.
inline void describe_module(Step& step, const std::string& subject, const std::string& prefix,
                            const std::string& version) {
    step.parent();
    step.actions().remove_if([](const Action& action) { return action.is(ActionKind::module_path); });
    if (!step.flag("altroot")) step.action("root").value(prefix).because(subject + " stays where it is");
    if (!step.flag("altversion")) step.action("version").value(version).because(subject + " says so");
}

/// Whether the module itself leads to the software. In a plan the prefix is a placeholder.
inline bool is_standalone(Step& step, const std::string& prefix) {
    return starts_with(prefix, "/") && step.flag("generate_standalone_module");
}

struct SearchPath {
    const char* variable;
    const char* folder;  ///< follows the prefix
};

inline void add_search_paths(Step& step, const std::string& prefix, std::initializer_list<SearchPath> paths) {
    if (prefix == "/usr" || prefix == "/usr/local") {
        step.record("search paths", {"none", prefix + " in front would hide the programs of other modules", ""});
        return;
    }
    for (const SearchPath& path : paths) step.module_path(path.variable, prefix + path.folder);
}

}  // namespace blocksmith::wrapping
