#include "schedule/explaining/explanation.hpp"

#include "engine/actions/planned_step.hpp"

#include <blocksmith/json.hpp>

#include <fmt/core.h>

#include <set>
#include <utility>

namespace blocksmith::schedule {
namespace {

std::string indented(const std::string& text, const std::string& indent) {
    return indent + replace_all(trim(text), "\n", "\n" + indent) + "\n";
}

class StepWriter {
public:
    std::string write(const Value& step) {
        std::string text =
            "\n" + engine::step_heading(decode<StepName>(step["name"]), decode<engine::StepPlace>(step)) + "\n";
        for (const Value& action : step["actions"].items())
            text += action["command"].is_text() ? command(action) : other(action);
        return text;
    }

private:
    static std::string reason(const Value& action) {
        Strings parts;
        if (action["why"].truthy()) parts.push_back(action["why"].as_text());
        const std::string author = action["by"].text_or();
        if (author.starts_with("rule ") || author.starts_with("hook ")) parts.push_back("added by " + author);
        if (action["edited_by"].truthy()) parts.push_back("edited by " + join(action["edited_by"].texts(), ", "));
        if (action["not_run"].truthy()) parts.push_back("not run: " + action["not_run"].as_text());
        return parts.empty() ? "" : "  # " + join(parts, "; ");
    }

    std::string other(const Value& action) {
        const std::string& kind = action["kind"].as_text();
        if (kind == "set_variable") shown_.set(action["name"].as_text(), action["value"]);
        if (kind == "prepend_variable") {
            const std::string& name = action["name"].as_text();
            shown_.set(name, action["value"].as_text() + ":" + shown_[name].text_or("$" + name));
        }
        if (kind == "change_directory") directory_ = action["path"].as_text();
        if (action["if_needed"].truthy())
            return indented(engine::describe_action(decode<engine::Action>(action)) + ", if only that exists", "  ");
        return indented(engine::describe_action(decode<engine::Action>(action)) + reason(action), "  ");
    }

    // A variable is shown where it changes, not at every command.
    std::string command(const Value& action) {
        std::string text;
        if (action["directory"] != directory_) text += "  go to " + (directory_ = action["directory"].as_text()) + "\n";
        std::string line;
        for (const auto& [name, value] : action["env"].entries()) {
            if (shown_[name] == value) continue;
            const std::string word = name + "=" + shell_quote(shown_.set(name, value).as_text());
            if (!line.empty() && line.size() + word.size() > 110) text += "  with" + std::exchange(line, {}) + "\n";
            line += " " + word;
        }
        if (!line.empty()) text += "  with" + line + "\n";
        if (const std::string why = reason(action); !why.empty()) text += why + "\n";
        return text + "  $ " + replace_all(trim(action["command"].as_text()), "\n", "\n    ") + "\n";
    }

    Dict shown_;
    std::string directory_;
};

std::string decision_text(const Value& decision) {
    const std::string child = decision["extension"].text_or(decision["component"].text_or());
    const std::string link = decision["source"] == decision["by"] ? "" : ", " + decision["source"].as_text();
    return fmt::format("  {}{} = {}\n      {} ({}{})\n", child.empty() ? "" : child + ": ",
                       decision["subject"].as_text(), to_display(decision["value"]), decision["why"].as_text(),
                       decision["by"].as_text(), link);
}

}  // namespace

resolve::Dependencies indirect_dependencies(const resolve::Package& package, const resolve::Resolver& resolver) {
    resolve::Dependencies all = package.dependencies;
    all.insert(all.end(), package.build_dependencies.begin(), package.build_dependencies.end());
    all.insert(all.end(), package.components.begin(), package.components.end());
    const std::size_t direct = all.size();
    std::set<std::string> seen;
    for (std::size_t index = 0; index < all.size(); ++index) {
        std::shared_ptr<const resolve::Package> below;
        // A recipe that cannot be read is for `plan` to report.
        if (!all[index].file.empty() && !all[index].filtered)
            catch_error([&] { below = resolver.package_of(all[index]); });
        if (!below) continue;
        for (const resolve::Dependency& dependency : below->dependencies) {
            if (!dependency.filtered && seen.insert(dependency.module).second) all.push_back(dependency);
        }
    }
    all.erase(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(direct));
    return all;
}

std::string explanation_text(const Value& plan) {
    Strings easyblocks;
    for (const Value& block : plan["easyblocks"].items())
        easyblocks.push_back(join_words({block["name"].as_text(), block["versions"].text_or()}));
    std::string text = fmt::format("{}\n  recipe     {}\n  easyblock  {}\n  host       {}\n", plan["module"].as_text(),
                                   plan["file"].as_text(), join(easyblocks, ", extending "),
                                   host::summary_line(host::host_from_value(plan["host"])));
    StepWriter steps;
    for (const Value& step : plan["steps"].items()) text += steps.write(step);
    text += "\nmodulefile\n" + replace_all(indented(plan["modulefile"].as_text(), "  "), "\n  \n", "\n\n");
    text += "\ndecisions\n";
    for (const Value& decision : plan["decisions"].items()) text += decision_text(decision);
    if (plan["unmatched_rules"].truthy()) text += "\nrules that did not match\n";
    for (const Value& rule : plan["unmatched_rules"].items())
        text += fmt::format("  {}\n      {}\n", rule["rule"].as_text(), rule["why"].as_text());
    if (plan["excluded_tests"].truthy()) text += "\nexcluded tests\n";
    for (const Value& test : plan["excluded_tests"].items()) {
        text +=
            fmt::format("  {}\n      {} ({})\n", test["test"].as_text(), test["why"].as_text(), test["rule"].as_text());
    }
    if (plan["findings"].truthy()) text += "\nfindings\n";
    for (const Value& finding : plan["findings"].items()) text += indented(finding_from_value(finding).render(), "  ");
    return text;
}

}  // namespace blocksmith::schedule
