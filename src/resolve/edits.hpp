#pragma once

// What the site's rules did to a recipe, and what they ask of its build: docs/rules.md.

#include "system/steps.hpp"

namespace blocksmith::resolve {

struct ScriptHook {
    std::string command;
    std::string directory;
    std::vector<StepName> steps;
    double time_limit_seconds = 0;
    BLOCKSMITH_FIELDS(command, directory, steps, time_limit_seconds)
    bool operator==(const ScriptHook&) const = default;
};

/// The part of a rule that the build acts on.
struct BuildRequests {
    std::vector<std::pair<std::string, std::optional<std::string>>> environment;  ///< no value unsets
    std::vector<std::pair<std::string, std::optional<std::string>>> settings;     ///< as typed; no value resets
    std::optional<std::int64_t> max_parallel, divide_parallel, memory_per_job_mib, allow_failures,
        test_time_limit_seconds;
    Strings exclude_tests, include_tests, known_failures;
    std::map<std::string, Strings> before, after;  ///< commands, by step
    std::string refuse;
    std::optional<ScriptHook> script;
    BLOCKSMITH_FIELDS(sparse(environment), sparse(settings), sparse(max_parallel), sparse(divide_parallel),
                      sparse(memory_per_job_mib), sparse(allow_failures), sparse(exclude_tests), sparse(include_tests),
                      sparse(known_failures), sparse(test_time_limit_seconds), sparse(before), sparse(after),
                      sparse(refuse), sparse(script))
    bool operator==(const BuildRequests&) const = default;
};

/// One rule that matched the package, or one of its extensions or components.
struct Effect {
    std::string rule, why, digest;
    Strings did;  ///< in words
    std::string link, extension, component;
    bool shipped = false;
    Strings changed;          ///< parameters
    Strings edited_defaults;  ///< an easyblock's own parameters that it edits although the recipe does not set them
    BuildRequests build;
    bool is_hook = false;  ///< `rule` names a function of a hooks.py
    BLOCKSMITH_FIELDS(rule, why, digest, did, sparse(link), sparse(extension), sparse(component), sparse(shipped),
                      sparse(changed), sparse(edited_defaults), flat(build), sparse(is_hook))
    bool operator==(const Effect&) const = default;

    std::string author() const { return (is_hook ? "hook " : "rule ") + rule; }
    /// Empty for the package.
    const std::string& child() const { return extension.empty() ? component : extension; }
};

struct UnmatchedRule {
    std::string rule, why;
    BLOCKSMITH_FIELDS(rule, why)
};

struct Edits {
    std::vector<Effect> effects;
    std::vector<UnmatchedRule> unmatched;  ///< only if asked for
    bool replaces_capabilities = false;    ///< see capabilities_by_rule()
    Dict before_hooks;                     ///< the parameters that parse_hook changed, as the rules left them
    std::string hook_attributes;           ///< what it added to `ec`, as Python packs it
    BLOCKSMITH_FIELDS(sparse(effects), sparse(unmatched), sparse(replaces_capabilities), sparse(before_hooks),
                      sparse(hook_attributes))
};

}  // namespace blocksmith::resolve
