#include "rules/condition.hpp"

#include "rules/facts.hpp"
#include "rules/named_item.hpp"
#include "system/lists.hpp"
#include "system/secrets.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::rules {
namespace {

bool passes(const Condition& test, const Facts& facts) {
    // Asking for the ancestors costs a process.
    if (test.key == "easyblock" && test.expected.accepts(facts.written_easyblock())) return true;
    const Value found = facts.get(test.key, test.detail);
    if (test.count) {
        const auto fits = [&](const Value& item) { return test.expected.accepts(item); };
        return test.count->accepts(std::ranges::count_if(found.items(), fits));
    }
    if (test.key == "installpath" && test.expected.accepts(found.as_text() + "/")) return true;
    return test.expected.accepts(found);
}

std::string describe_item(const Condition& test, const Value& item) {
    if (!item.is_dict()) return to_display(item);
    const NamedItem named = NamedItem::of(item);
    if (test.key != "gpu") {
        const bool is_software = !named.version.is_none() && named.name.truthy();
        return is_software ? named.name.texts().front() + "/" + named.version.text_or() : to_json(item);
    }
    Strings known;
    for (const auto& [key, value] : item.as_dict()) {
        if (key != "name" && !value.is_none()) known.push_back(key + " " + to_display(value));
    }
    return named.name.text_or("a GPU") + " (" + join(known, ", ") + ")";
}

std::string describe_found(const Condition& test, const Value& found) {
    if (found.is_none() || (found.is_list() && found.items().empty())) return "there is none";
    if (test.key == "environment" && is_secret_name(test.detail)) return "its value is a secret";
    if (!found.is_list()) return "it is " + (found.is_text() ? to_json(found) : describe_item(test, found));
    Strings items;
    for (const Value& item : found.items()) add_once(items, describe_item(test, item));
    return (test.key == "gpu" ? "the host has " + std::to_string(found.items().size()) + ": " : "found ") +
           join(items, ", ");
}

}  // namespace

bool Condition::holds(const Facts& facts) const {
    if (kind == Kind::test) return passes(*this, facts);
    const auto part_holds = [&](const Condition& part) { return part.holds(facts); };
    if (kind == Kind::all) return std::ranges::all_of(parts, part_holds);
    return std::ranges::any_of(parts, part_holds) == (kind == Kind::any);
}

std::string Condition::why_not(const Facts& facts) const {
    if (kind == Kind::test) {
        return key + (detail.empty() ? "" : "." + detail) + " must be " + written + ", but " +
               describe_found(*this, facts.get(key, detail));
    }
    Strings reasons;
    for (const Condition& part : parts) {
        const bool part_holds = part.holds(facts);
        if (kind == Kind::negation && part_holds) return "it must not be that " + part.written + ", but it is";
        if (kind == Kind::all && !part_holds) return part.why_not(facts);
        if (kind == Kind::any) reasons.push_back(part.why_not(facts));
    }
    return "no part of 'any' is met: " + join(reasons, "; ");
}

std::vector<const Condition*> Condition::tests_of(std::string_view wanted, bool negated_too) const {
    std::vector<const Condition*> found;
    if (kind == Kind::test && key == wanted) found.push_back(this);
    if (kind == Kind::negation && !negated_too) return found;
    for (const Condition& part : parts) append(found, part.tests_of(wanted, negated_too));
    return found;
}

}  // namespace blocksmith::rules
