#include "schedule/explaining/comparison.hpp"

#include "engine/actions/planned_step.hpp"
#include "schedule/explaining/alignment.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>
#include <set>

namespace blocksmith::schedule {
namespace {

/// One statement of a plan. Those without a subject are compared in their order, the others by subject.
struct Item {
    std::string kind;
    std::string subject;
    std::string text;
    std::string why;
};
using Items = std::vector<Item>;

struct Section {
    Value place;
    Items ordered;
    Items named;
};

std::string reason_of(const Value& action) {
    Strings authors = action["edited_by"].texts();
    const std::string author = action["by"].text_or();
    if (author.starts_with("rule ") || author.starts_with("hook ")) authors.insert(authors.begin(), author);
    return join_words({action["why"].text_or(), authors.empty() ? "" : "(" + join(authors, ", ") + ")"});
}

void add_variable(Section& section, const std::string& name, const std::string& value, const std::string& why) {
    const auto is_same = [&](const Item& item) { return item.subject == name && item.text == value; };
    if (std::none_of(section.named.begin(), section.named.end(), is_same))
        section.named.push_back({"variable", name, value, why});
}

void add_action(Section& section, const Value& action, const Value& plan, std::string& directory) {
    const std::string& kind = action["kind"].as_text();
    if (kind == "set_variable")
        return add_variable(section, action["name"].as_text(), action["value"].as_text(), reason_of(action));
    if (kind == "change_directory") directory = action["path"].as_text();
    if (!action["command"].is_text()) {
        // The module that is written for the sanity check is compared line by line.
        const bool has_content = kind == "write" && action["text"] != plan["modulefile"];
        const std::string content = has_content ? ": " + action["text"].as_text() : "";
        return section.ordered.push_back(
            {"action", "", engine::describe_action(decode<engine::Action>(action)) + content, reason_of(action)});
    }
    if (action["directory"] != directory) {
        directory = action["directory"].text_or();
        section.ordered.push_back({"action", "", "go to " + directory, ""});
    }
    for (const auto& [name, value] : action["env"].entries()) add_variable(section, name, to_display(value), "");
    const std::string input = action["input"].truthy() ? " <<< " + shell_quote(action["input"].as_text()) : "";
    section.ordered.push_back({"command", "", action["command"].as_text() + input, reason_of(action)});
}

Section& section_at(std::vector<Section>& sections, const Value& place) {
    const auto found =
        std::find_if(sections.rbegin(), sections.rend(), [&](const Section& each) { return each.place == place; });
    return found != sections.rend() ? *found : sections.emplace_back(Section{place});
}

std::vector<Section> steps_of(const Value& plan) {
    std::vector<Section> sections;
    std::string directory;
    for (const Value& step : plan["steps"].items()) {
        if (step["name"] == "module") continue;
        Section& section = section_at(sections, Dict{{"step", step["name"]},
                                                     {"extension", step["extension"]},
                                                     {"component", step["component"]},
                                                     {"iteration", step["iteration"]}});
        for (const Value& action : step["actions"].items()) add_action(section, action, plan, directory);
    }
    return sections;
}

Section summary_of(const Value& plan) {
    Section section;
    for (const Value& decision : plan["decisions"].items()) {
        const std::string child = decision["extension"].text_or(decision["component"].text_or());
        section.named.push_back({"decision", (child.empty() ? "" : child + ": ") + decision["subject"].as_text(),
                                 to_display(decision["value"]), decision["why"].text_or()});
    }
    for (const Value& test : plan["excluded_tests"].items()) {
        section.named.push_back({"exclusion", test["test"].as_text(), test["rule"].as_text(), test["why"].text_or()});
    }
    for (const Value& suite : plan["not_run"].items())
        section.named.push_back({"not_run", suite["suite"].as_text(), suite["why"].text_or(), ""});
    for (const Value& finding : plan["findings"].items()) {
        section.named.push_back({"finding", finding["id"].as_text(),
                                 finding["severity"].as_text() + ": " + finding["message"].as_text(), ""});
    }
    for (const std::string& line : split(plan["modulefile"].text_or(), '\n')) {
        if (!trim(line).empty()) section.ordered.push_back({"module", "", line, ""});
    }
    return section;
}

Difference difference_of(const Value& place, const Item* before, const Item* after) {
    const Item& known = after ? *after : *before;
    Difference difference{known.kind, place, known.subject, {}, {}, known.why};
    if (before) difference.old_text = before->text;
    if (after) difference.new_text = after->text;
    if (before && difference.why.empty()) difference.why = before->why;
    return difference;
}

/// Whether one is better shown as an edit of the other.
bool is_related(const Item& before, const Item& after) {
    if (before.kind != after.kind || before.subject != after.subject) return false;
    if (!before.subject.empty()) return true;
    const Strings old_words = words_of(before.text);
    const Strings new_words = words_of(after.text);
    std::size_t kept = old_words.size();
    for (const Gap& gap : gaps_between(old_words, new_words)) kept -= gap.old_end - gap.old_begin;
    return kept > 0 && 2 * kept >= std::min(old_words.size(), new_words.size());
}

void pair_up(const Value& place, const Items& removed, Items added, Differences& differences) {
    for (const Item& before : removed) {
        const auto after =
            std::find_if(added.begin(), added.end(), [&](const Item& item) { return is_related(before, item); });
        differences.push_back(difference_of(place, &before, after == added.end() ? nullptr : &*after));
        if (after != added.end()) added.erase(after);
    }
    for (const Item& after : added) differences.push_back(difference_of(place, nullptr, &after));
}

Items missing_from(const Items& others, Items items) {
    std::erase_if(items, [&](const Item& item) {
        return std::any_of(others.begin(), others.end(), [&](const Item& other) {
            return item.text == other.text && item.subject == other.subject && item.kind == other.kind;
        });
    });
    return items;
}

Strings texts_of(const Items& items) {
    Strings texts;
    for (const Item& item : items) texts.push_back(item.text);
    return texts;
}

Items slice(const Items& items, std::size_t begin, std::size_t end) {
    return {items.begin() + static_cast<std::ptrdiff_t>(begin), items.begin() + static_cast<std::ptrdiff_t>(end)};
}

void compare_sections(const Section& before, const Section& after, Differences& differences) {
    pair_up(before.place, missing_from(after.named, before.named), missing_from(before.named, after.named),
            differences);
    for (const Gap& gap : gaps_between(texts_of(before.ordered), texts_of(after.ordered))) {
        pair_up(before.place, slice(before.ordered, gap.old_begin, gap.old_end),
                slice(after.ordered, gap.new_begin, gap.new_end), differences);
    }
}

Value text_or_none(const std::optional<std::string>& text) {
    return text ? Value(*text) : Value();
}

}  // namespace

Differences compare_plans(const Value& old_plan, const Value& new_plan) {
    Differences differences;
    // A plan that ended in an error would differ in everything after it.
    const bool are_whole = old_plan["modulefile"].truthy() && new_plan["modulefile"].truthy();
    std::vector<Section> before = are_whole ? steps_of(old_plan) : std::vector<Section>();
    std::vector<Section> after = are_whole ? steps_of(new_plan) : std::vector<Section>();
    for (const Section& section : after) section_at(before, section.place);
    for (const Section& section : before) compare_sections(section, section_at(after, section.place), differences);

    std::set<std::string> seen;
    std::erase_if(differences, [&](const Difference& each) {
        return each.kind == "variable" &&
               !seen.insert(to_json(List{each.subject, text_or_none(each.old_text), text_or_none(each.new_text)}))
                    .second;
    });

    Differences summary;
    compare_sections(summary_of(old_plan), summary_of(new_plan), summary);
    for (const std::string kind : {"module", "decision", "exclusion", "not_run", "finding"}) {
        if (!are_whole && kind != "finding") continue;
        std::copy_if(summary.begin(), summary.end(), std::back_inserter(differences),
                     [&](const Difference& each) { return each.kind == kind; });
    }
    return differences;
}

Value to_value(const Difference& difference) {
    Dict table{{"kind", difference.kind}};
    table.update(difference.place.entries());
    if (!difference.subject.empty()) table.set("subject", difference.subject);
    table.update({{"old", text_or_none(difference.old_text)},
                  {"new", text_or_none(difference.new_text)},
                  {"why", difference.why}});
    if (!difference.old_text || !difference.new_text) return table;
    const Strings old_words = words_of(*difference.old_text);
    const Strings new_words = words_of(*difference.new_text);
    Strings removed;
    Strings added;
    for (const Gap& gap : gaps_between(old_words, new_words)) {
        for (std::size_t index = gap.old_begin; index < gap.old_end; ++index) removed.push_back(old_words[index]);
        for (std::size_t index = gap.new_begin; index < gap.new_end; ++index) added.push_back(new_words[index]);
    }
    table.update({{"removed_words", removed}, {"added_words", added}});
    return table;
}

}  // namespace blocksmith::schedule
