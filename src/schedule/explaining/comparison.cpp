#include "schedule/explaining/comparison.hpp"

#include "schedule/explaining/alignment.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <set>

namespace blocksmith::schedule {
namespace {

using Kind = Difference::Kind;
using Place = std::optional<Difference::Place>;

/// One statement of a plan. Those without a subject are compared in their order, the others by subject.
struct Item {
    Kind kind;
    std::string subject;
    std::string text;
    std::string why;

    /// Whatever the reasons.
    bool operator==(const Item& other) const {
        return text == other.text && subject == other.subject && kind == other.kind;
    }
};
using Items = std::vector<Item>;

struct Section {
    Place place;
    Items ordered;
    Items named;
};

std::string reason_of(const engine::Action& action) {
    Strings authors = action.edited_by;
    if (action.by.starts_with("rule ") || action.by.starts_with("hook ")) authors.insert(authors.begin(), action.by);
    return join_words({action.why, authors.empty() ? "" : "(" + join(authors, ", ") + ")"});
}

void add_action(Section& section, const engine::Action& action, const std::string& modulefile, std::string& directory) {
    if (const auto* set = action.as<engine::action::SetVariable>())
        return add_once(section.named, {Kind::variable, set->name, set->value, reason_of(action)});
    if (const auto* change = action.as<engine::action::ChangeDirectory>()) directory = change->path;
    const engine::action::ShellCommand* shell = action.shell();
    if (!shell) {
        // The module that is written for the sanity check is compared line by line.
        const auto* write = action.as<engine::action::Write>();
        const std::string content = write && write->text != modulefile ? ": " + write->text : "";
        return section.ordered.push_back({Kind::action, "", describe_action(action) + content, reason_of(action)});
    }
    if (shell->directory != directory) {
        directory = shell->directory;
        section.ordered.push_back({Kind::action, "", "go to " + directory, ""});
    }
    for (const auto& [name, value] : shell->env) add_once(section.named, {Kind::variable, name, to_display(value)});
    const std::string input = shell->input.empty() ? "" : " <<< " + shell_quote(shell->input);
    section.ordered.push_back({Kind::command, "", shell->command + input, reason_of(action)});
}

Section& section_at(std::vector<Section>& sections, const Place& place) {
    const auto found =
        std::find_if(sections.rbegin(), sections.rend(), [&](const Section& each) { return each.place == place; });
    return found != sections.rend() ? *found : sections.emplace_back(Section{place});
}

std::vector<Section> steps_of(const engine::Explanation& plan) {
    std::vector<Section> sections;
    std::string directory;
    for (const engine::PlannedStep& step : plan.steps) {
        if (step.name == StepName::module) continue;
        Section& section = section_at(sections, Difference::Place{step.name, step.place});
        for (const engine::Action& action : step.actions) add_action(section, action, plan.modulefile, directory);
    }
    return sections;
}

Section summary_of(const engine::Explanation& plan) {
    Section section;
    for (const engine::PlanDecision& decision : plan.decisions)
        section.named.push_back({Kind::decision, decision.label(), to_display(decision.value), decision.why});
    for (const auto& [test, why, rule] : plan.excluded_tests)
        section.named.push_back({Kind::exclusion, test, rule, why});
    for (const suites::NotRun& each : plan.not_run) section.named.push_back({Kind::not_run, each.suite, each.why});
    for (const Finding& finding : plan.findings)
        section.named.push_back({Kind::finding, finding.id, enum_name(finding.severity) + ": " + finding.message});
    for (const std::string& line : split(plan.modulefile, '\n')) {
        if (!trim(line).empty()) section.ordered.push_back({Kind::module, "", line, ""});
    }
    return section;
}

Difference::Words words_between(const Item& before, const Item& after) {
    const Strings old_words = words_of(before.text);
    const Strings new_words = words_of(after.text);
    Difference::Words words;
    for (const Gap& gap : gaps_between(old_words, new_words)) {
        append(words.removed_words, slice(old_words, gap.old_begin, gap.old_end));
        append(words.added_words, slice(new_words, gap.new_begin, gap.new_end));
    }
    return words;
}

Difference difference_of(const Place& place, const Item* before, const Item* after) {
    const Item& known = after ? *after : *before;
    Difference difference{known.kind, place, known.subject, {}, {}, known.why};
    if (before) difference.old = before->text;
    if (after) difference.new_ = after->text;
    if (before && difference.why.empty()) difference.why = before->why;
    if (before && after) difference.words = words_between(*before, *after);
    return difference;
}

/// Whether one is better shown as an edit of the other.
bool is_related(const Item& before, const Item& after) {
    if (before.kind != after.kind || before.subject != after.subject) return false;
    if (!before.subject.empty()) return true;
    const Difference::Words words = words_between(before, after);
    const std::size_t kept = words_of(before.text).size() - words.removed_words.size();
    return kept > 0 && kept >= std::min(words.removed_words.size(), words.added_words.size());
}

void pair_up(const Place& place, const Items& removed, Items added, Differences& differences) {
    for (const Item& before : removed) {
        const auto after = std::ranges::find_if(added, [&](const Item& item) { return is_related(before, item); });
        differences.push_back(difference_of(place, &before, after == added.end() ? nullptr : &*after));
        if (after != added.end()) added.erase(after);
    }
    for (const Item& after : added) differences.push_back(difference_of(place, nullptr, &after));
}

Items missing_from(const Items& others, Items items) {
    std::erase_if(items, [&](const Item& item) { return contains(others, item); });
    return items;
}

Strings texts_of(const Items& items) {
    Strings texts;
    for (const Item& item : items) texts.push_back(item.text);
    return texts;
}

void compare_sections(const Section& before, const Section& after, Differences& differences) {
    pair_up(before.place, missing_from(after.named, before.named), missing_from(before.named, after.named),
            differences);
    for (const Gap& gap : gaps_between(texts_of(before.ordered), texts_of(after.ordered))) {
        pair_up(before.place, slice(before.ordered, gap.old_begin, gap.old_end),
                slice(after.ordered, gap.new_begin, gap.new_end), differences);
    }
}

}  // namespace

Differences compare_plans(const engine::Explanation& old_plan, const engine::Explanation& new_plan) {
    Differences differences;
    // A plan that ended in an error would differ in everything after it.
    const bool are_whole = !old_plan.modulefile.empty() && !new_plan.modulefile.empty();
    std::vector<Section> before = are_whole ? steps_of(old_plan) : std::vector<Section>();
    std::vector<Section> after = are_whole ? steps_of(new_plan) : std::vector<Section>();
    for (const Section& section : after) section_at(before, section.place);
    for (const Section& section : before) compare_sections(section, section_at(after, section.place), differences);

    std::set<std::tuple<std::string, std::optional<std::string>, std::optional<std::string>>> seen;
    std::erase_if(differences, [&](const Difference& each) {
        return each.kind == Kind::variable && !seen.emplace(each.subject, each.old, each.new_).second;
    });

    Differences summary;
    compare_sections(summary_of(old_plan), summary_of(new_plan), summary);
    for (const Kind kind : {Kind::module, Kind::decision, Kind::exclusion, Kind::not_run, Kind::finding}) {
        if (!are_whole && kind != Kind::finding) continue;
        std::ranges::copy_if(summary, std::back_inserter(differences),
                             [&](const Difference& each) { return each.kind == kind; });
    }
    return differences;
}

}  // namespace blocksmith::schedule
