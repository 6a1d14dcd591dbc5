#include "schedule/explaining/explanation.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace blocksmith::schedule {
namespace {

std::string indented(const std::string& text, const std::string& indent) {
    return indent + replace_all(trim(text), "\n", "\n" + indent) + "\n";
}

class StepWriter {
public:
    std::string write(const engine::PlannedStep& step) {
        std::string text = "\n" + engine::step_heading(step.name, step.place) + "\n";
        for (const engine::Action& action : step.actions)
            text += action.shell() ? command(*action.shell(), reason(action)) : other(action);
        return text;
    }

private:
    static std::string reason(const engine::Action& action) {
        Strings parts;
        if (!action.why.empty()) parts.push_back(action.why);
        if (action.by.starts_with("rule ") || action.by.starts_with("hook ")) parts.push_back("added by " + action.by);
        if (!action.edited_by.empty()) parts.push_back("edited by " + join(action.edited_by, ", "));
        std::optional<std::string> not_run;
        if (const auto* test = action.as<engine::action::Test>()) not_run = test->not_run;
        if (const auto* probe = action.as<engine::action::Probe>()) not_run = probe->not_run;
        if (not_run && !not_run->empty()) parts.push_back("not run: " + *not_run);
        return parts.empty() ? "" : "  # " + join(parts, "; ");
    }

    std::string other(const engine::Action& action) {
        if (const auto* set = action.as<engine::action::SetVariable>()) shown_.set(set->name, set->value);
        if (const auto* put = action.as<engine::action::PrependVariable>())
            shown_.set(put->name, put->value + ":" + shown_[put->name].text_or("$" + put->name));
        if (const auto* change = action.as<engine::action::ChangeDirectory>()) directory_ = change->path;
        const auto* link = action.as<engine::action::Symlink>();
        return indented(describe_action(action) + (link && link->if_needed ? ", if only that exists" : reason(action)),
                        "  ");
    }

    // A variable is shown where it changes, not at every command.
    std::string command(const engine::action::ShellCommand& shell, const std::string& why) {
        std::string text;
        if (shell.directory != directory_) text += "  go to " + (directory_ = shell.directory) + "\n";
        std::string line;
        for (const auto& [name, value] : shell.env) {
            if (shown_[name] == value) continue;
            const std::string word = name + "=" + shell_quote(shown_.set(name, value).as_text());
            if (!line.empty() && line.size() + word.size() > 110) text += "  with" + std::exchange(line, {}) + "\n";
            line += " " + word;
        }
        if (!line.empty()) text += "  with" + line + "\n";
        if (!why.empty()) text += why + "\n";
        return text + "  $ " + replace_all(trim(shell.command), "\n", "\n    ") + "\n";
    }

    Dict shown_;
    std::string directory_;
};

std::string decision_text(const engine::PlanDecision& decision) {
    return fmt::format("  {} = {}\n      {} ({}{})\n", decision.label(), to_display(decision.value), decision.why,
                       decision.by, decision.source == decision.by ? "" : ", " + decision.source);
}

}  // namespace

resolve::Dependencies indirect_dependencies(const resolve::Package& package, const resolve::Resolver& resolver) {
    // The resolver keeps the packages that these point into.
    std::vector<const resolve::Dependency*> all;
    for (const auto* group : {&package.dependencies, &package.build_dependencies, &package.components}) {
        for (const resolve::Dependency& dependency : *group) all.push_back(&dependency);
    }
    const std::size_t direct = all.size();
    std::unordered_set<std::string_view> seen;
    for (std::size_t index = 0; index < all.size(); ++index) {
        std::shared_ptr<const resolve::Package> below;
        // A recipe that cannot be read is for `plan` to report.
        if (!all[index]->file.empty() && !all[index]->filtered)
            catch_error([&] { below = resolver.package_of(*all[index]); });
        if (!below) continue;
        for (const resolve::Dependency& dependency : below->dependencies) {
            if (!dependency.filtered && seen.insert(dependency.module).second) all.push_back(&dependency);
        }
    }
    resolve::Dependencies indirect;
    indirect.reserve(all.size() - direct);
    for (std::size_t index = direct; index < all.size(); ++index) indirect.push_back(*all[index]);
    return indirect;
}

Review review_for_check(Worker& worker, Purpose purpose, const engine::Job& job, const resolve::Resolver& resolver,
                        const Listener& listen) {
    Review first = review(worker, purpose, job, listen);
    const auto lacks_one = [](const Finding& finding) { return finding.id == "missing-dependency"; };
    if (std::ranges::none_of(first.plan.findings, lacks_one)) return first;
    engine::Job informed = job;
    informed.indirect = indirect_dependencies(job.package, resolver);
    if (informed.indirect.empty()) return first;
    Review second = review(worker, purpose, informed, listen);
    second.indirect = std::move(informed.indirect);
    return second;
}

std::string explanation_text(const engine::Explanation& plan) {
    Strings easyblocks;
    for (const engine::EasyblockUse& block : plan.easyblocks)
        easyblocks.push_back(join_words({block.name, block.versions.value_or("")}));
    std::string text = fmt::format("{}\n  recipe     {}\n  easyblock  {}\n  host       {}\n", plan.module, plan.file,
                                   join(easyblocks, ", extending "), host::summary_line(plan.host));
    StepWriter steps;
    for (const engine::PlannedStep& step : plan.steps) text += steps.write(step);
    text += "\nmodulefile\n" + replace_all(indented(plan.modulefile, "  "), "\n  \n", "\n\n");
    text += "\ndecisions\n";
    for (const engine::PlanDecision& decision : plan.decisions) text += decision_text(decision);
    if (plan.unmatched_rules && !plan.unmatched_rules->empty()) {
        text += "\nrules that did not match\n";
        for (const auto& [rule, why] : *plan.unmatched_rules) text += fmt::format("  {}\n      {}\n", rule, why);
    }
    if (!plan.excluded_tests.empty()) text += "\nexcluded tests\n";
    for (const auto& [test, why, rule] : plan.excluded_tests)
        text += fmt::format("  {}\n      {} ({})\n", test, why, rule);
    if (!plan.findings.empty()) text += "\nfindings\n";
    for (const Finding& finding : plan.findings) text += indented(finding.render(), "  ");
    return text;
}

}  // namespace blocksmith::schedule
