#include "workflow/recipes/environment_script.hpp"

#include "engine/job/layout.hpp"
#include "recipe/parameters.hpp"
#include "schedule/explaining/explanation.hpp"
#include "schedule/explaining/review.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"
#include "system/wording.hpp"
#include "workflow/recipes/stack.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>

namespace blocksmith::workflow {
namespace {

namespace action = engine::action;

std::string shell_comment(const std::string& text) {
    static const Pattern control(R"([\x00-\x1f\x7f])");
    return "# " + control.replace_all(text, " ") + "\n";
}

/// A plan has <$NAME> where an external module's variable will be.
std::string shell_value(const std::string& value) {
    static const Pattern variable(R"(<\$([A-Za-z_]\w*)>)");
    std::string word;
    std::size_t done = 0;
    for (const Match& match : variable.search_all(value)) {
        if (match.begin > done) word += shell_quote(value.substr(done, match.begin - done));
        word.append("\"${").append(match[1]).append("}\"");
        done = match.end;
    }
    return done == value.size() && done > 0 ? word : word + shell_quote(value.substr(done));
}

std::string module_lines(const action::LoadModules& load, const engine::Job& job) {
    Strings paths = load.module_paths;
    if (job.package.placement.entry_levels.empty()) paths.insert(paths.begin(), job.settings.all_modules_path());
    std::string text;
    for (const std::string& path : paths) text.append("module use ").append(shell_quote(path)).append(" || return\n");
    for (const std::string& module : load.modules) {
        const bool unloads = module.starts_with('-');
        text.append(unloads ? "module unload " : "module load ").append(shell_quote(module.substr(unloads ? 1 : 0)));
        text.append(" || return\n");
    }
    return text + "\n";
}

/// Empty if the script can have it.
std::string why_left_out(const action::OnVariable& variable, const engine::Layout& layout) {
    if (!is_variable_name(variable.name)) return "a shell takes no such name";
    if (is_secret_name(variable.name) || contains(variable.value, "***")) return "it contains a secret";
    const bool builds_elsewhere = layout.build_dir != layout.place.install_dir;
    return builds_elsewhere && contains(variable.value, layout.build_dir) ? "it names the build directory" : "";
}

std::string variable_line(const engine::Action& change) {
    const std::string& name = change.variable()->name;
    if (change.is<action::UnsetVariable>()) return "unset " + name + "\n";
    const std::string value = shell_value(change.variable()->value);
    // A build puts these before what its modules gave, which a plan does not know.
    const bool extends = (change.by == "toolchain" || change.by == "engine") && name.ends_with("PATH");
    if (!extends && !change.is<action::PrependVariable>()) return join({"export ", name, "=", value, "\n"}, "");
    return join({"export ", name, "=", value, "\"${", name, ":+:$", name, "}\"\n"}, "");
}

/// Those of the package itself, in its first iteration.
engine::Actions preparations(const engine::Explanation& plan) {
    engine::Actions actions;
    std::optional<engine::StepPlace> first;
    for (const engine::PlannedStep& step : plan.steps) {
        if (step.name != StepName::prepare || step.place.extension || step.place.component) continue;
        if (!first) first = step.place;
        if (first == step.place) append(actions, step.actions);
    }
    return actions;
}

class ScriptWriter {
public:
    ScriptWriter(const StackPlan& planned, const Invocation& invocation)
        : planned_(planned), invocation_(invocation), host_(target_host(invocation)) {}

    EnvironmentScript script_of(const plan::Node& node) {
        engine::Job job = planned_.job_for(*node.package, host_);
        job.indirect = schedule::indirect_dependencies(job.package, planned_.resolver_of(node.module));
        job.settings.reset(setting::fallback_to_easybuild);
        const engine::Layout layout = engine::layout_of(job);
        const std::string recipe = base_name(job.package.recipe.file);
        std::string text = shell_comment("The build environment of " + node.module + ", from " + recipe) +
                           "# Source it in a shell that has Lmod's module command, and no other modules loaded.\n"
                           "# Unlike a build, it wraps no compiler for RPATH or ccache.\n\n";
        for (const engine::Action& each : preparations(explained(job))) {
            if (const auto* load = each.as<action::LoadModules>()) text += module_lines(*load, job);
            const action::OnVariable* variable = each.variable();
            if (!variable || variable->lifetime == action::Lifetime::step) continue;
            if (each.by == "engine" && is_within(variable->value, layout.work_dir)) continue;
            const std::string why = each.is<action::UnsetVariable>() && is_variable_name(variable->name)
                                        ? ""
                                        : why_left_out(*variable, layout);
            text += why.empty() ? variable_line(each) : shell_comment(join({variable->name, why}, " is left out: "));
            if (!why.empty()) report(node, join({"leaves out ", variable->name, ": ", why}, ""));
        }
        Strings missing;
        for (const std::string& module : engine::needed_modules(job)) {
            if (!planned_.resolver_of(node.module).modules().can_load(module)) missing.push_back(module);
        }
        if (!missing.empty()) {
            report(node, "guesses the directories of what is not installed: " + join(abridged(missing, 6), ", ") +
                             "; write it again after 'install --only-deps'");
        }
        return {node.module, recipe.substr(0, recipe.rfind('.')) + ".env", std::move(text)};
    }

    Findings findings;

private:
    void report(const plan::Node& node, const std::string& what) {
        findings.push_back(
            with_waivers({Severity::warning, "incomplete-script", "the script for " + node.module + " " + what},
                         planned_.invocation_of(node.module).settings[setting::waive]));
    }

    /// The toolchain and the modules do not depend on the easyblock, so a generic one stands in for one that is
    /// lacking.
    engine::Explanation explained(engine::Job job) {
        const auto review = [&] {
            return schedule::review(worker_, schedule::Purpose::explain, job, relay(invocation_));
        };
        schedule::Review found = review();
        if (!found.plan.lacking.empty() && preparations(found.plan).empty()) {
            findings.push_back({Severity::note, "missing-easyblock",
                                "the script for " + job.package.module + " lacks what the easyblock " +
                                    found.plan.lacking.front().easyblock + " may add"});
            Dict& parameters = job.package.recipe.parameters;
            for (const std::string& name : parameters.keys()) {
                if (!recipe::find_core_parameter(name) || name.starts_with("exts_")) parameters.erase(name);
            }
            parameters.set("easyblock", "ConfigureMake");
            found = review();
        }
        // What fails in a later step is no reason to withhold the environment: that is what it is wanted for.
        const auto follows = [](const engine::PlannedStep& step) { return step.name > StepName::prepare; };
        if (!found.plan.modulefile.empty() || std::ranges::any_of(found.plan.steps, follows)) return found.plan;
        invocation_.tell(found.plan.findings);
        throw found.error.value_or(
            Error::input("there is no build environment, because of the errors above", {job.package.recipe.file}));
    }

    const StackPlan& planned_;
    const Invocation& invocation_;
    const host::Host host_;
    const schedule::WorkerSetup setup_ = worker_setup_of(invocation_);
    schedule::Worker worker_{setup_};
};

}  // namespace

EnvironmentScripts environment_scripts(const Invocation& invocation) {
    const StackPlan planned(read_stack(invocation), plan::Options::Purpose::check);
    ScriptWriter writer(planned, invocation);
    std::vector<EnvironmentScript> scripts;
    for (const plan::Node& node : planned.plan().nodes) {
        if (node.requested) scripts.push_back(writer.script_of(node));
    }
    return {std::move(scripts), std::move(writer.findings)};
}

}  // namespace blocksmith::workflow
