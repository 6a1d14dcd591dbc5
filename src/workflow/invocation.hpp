#pragma once

#include "rules/rules.hpp"
#include "system/lists.hpp"
#include "workflow/console.hpp"

namespace blocksmith::workflow {

struct PythonProcesses;

/// What is built, in relation to the recipes that are named.
enum class Scope { named, with_dependents, only_dependencies };

/// One run of a command: all that a workflow knows of the world.
struct Invocation {
    Strings operands;
    Settings settings;
    Environment environment;
    Installation installation;
    Environment tokens;  ///< for the forges; they are not in `environment`, which children get
    std::shared_ptr<Console> console;
    std::vector<report::Change> tested;  ///< the pull requests and commits that the settings hold files of
    std::shared_ptr<const rules::Snapshot> submitted_rules;  ///< in a job
    std::shared_ptr<PythonProcesses> python;                 ///< see with_python_hooks()
    bool builds = false;  ///< it is to run the commands of its recipes, here or in jobs
    Scope scope = Scope::named;

    void tell(std::string_view message) const { console->tell(message); }
    void tell(const Findings& findings) const {
        for (const Finding& finding : findings) tell(finding.render());
    }
    /// Knows the tokens too.
    Redactor redactor() const {
        Redactor redactor(environment);
        for (const auto& [name, token] : tokens) redactor.add_secret(token);
        return redactor;
    }
};

}  // namespace blocksmith::workflow
