#pragma once

#include "engine/actions/planned_step.hpp"
#include "engine/job/job.hpp"
#include "engine/job/resources.hpp"
#include "suites/results.hpp"

namespace blocksmith::engine {

/// All that a build would do, and why: what `explain` prints and `diff` compares.
struct Explanation {
    std::string module;
    std::string file;
    host::Host host;
    std::vector<EasyblockUse> easyblocks;  ///< the package's, then those that it extends
    std::vector<PlannedStep> steps;
    std::vector<PlanDecision> decisions;
    suites::Exclusions excluded_tests;
    std::vector<suites::NotRun> not_run;
    Findings findings;       ///< the main process adds them
    std::string modulefile;  ///< empty if the plan broke off
    std::vector<MissingEasyblock> lacking;
    bool handed_over = false;  ///< EasyBuild builds it
    std::optional<std::vector<resolve::UnmatchedRule>> unmatched_rules;
    BLOCKSMITH_FIELDS(module, file, host, easyblocks, steps, decisions, excluded_tests, not_run, findings, modulefile,
                      lacking, sparse(handed_over), sparse(unmatched_rules))
};

/// What a worker has found by planning a package.
struct PackagePlan {
    Explanation explanation;
    std::vector<PlanFinding> findings;
    std::optional<Error> error;        ///< it cannot be planned
    Strings missing_easyblocks;        ///< also those that a generic one stands in for
    bool lacks_files = false;          ///< a source or patch has yet to be downloaded; only known before an install
    std::string hook_digest;           ///< of what the Python hooks of its steps would do
    bool hooks_import = false;         ///< they use other files of the site
    bridge::Assignments hook_options;  ///< those that they change before the first step
    std::string steps_json;            ///< see Purpose::print_json
    BLOCKSMITH_FIELDS(explanation, findings, error, missing_easyblocks, lacks_files, sparse(hook_digest),
                      sparse(steps_json))
};

/// With the options that a plan's hooks have changed.
Job with_hook_options(Job job, const bridge::Assignments& options, const Installation& installation);

/// What install_package() would do.
PackagePlan explain_package(const Job& job, const Resources& resources, const Notify& notify);
/// The same, with `lacking`. With --fallback-to-easybuild, the plan of a package that lacks any easyblock is
/// `handed_over`, and has EasyBuild's command in place of the steps.
PackagePlan plan_package(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::engine
