#include "engine/steps/variables.hpp"

#include "system/error.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::engine {

void Variables::reset(Environment base, bool known) {
    base_ = std::move(base);
    known_ = known;
    changes_.clear();
    changed_names_.clear();
}

void Variables::change(const Action& action, const void* owner) {
    const auto& [name, value, lifetime] = *action.variable();
    if (name.empty() || contains(name, "=")) throw Error::failure("'" + name + "' is not a valid variable name");
    const bool ends_with_step = lifetime == action::Lifetime::step;
    if (ends_with_step) step_owners_.push_back(owner);
    changes_[lifetime == action::Lifetime::package ? nullptr : owner].push_back(
        {name, value, action.is<action::PrependVariable>(), action.is<action::UnsetVariable>(), ends_with_step,
         changed_names_.insert(name).second, ++count_});
}

void Variables::end_step() {
    for (const void* owner : step_owners_)
        std::erase_if(changes_[owner], [](const Change& change) { return change.ends_with_step; });
    step_owners_.clear();
}

std::vector<const Variables::Change*> Variables::applying_to(const void* owner) const {
    std::vector<const Change*> applying;
    const auto merge_in = [&](const void* key) {
        const auto found = changes_.find(key);
        if (found == changes_.end()) return;
        const auto earlier = std::ssize(applying);
        for (const Change& change : found->second) applying.push_back(&change);
        std::ranges::inplace_merge(applying, applying.begin() + earlier, {}, &Change::number);
    };
    merge_in(nullptr);
    if (owner) merge_in(owner);
    return applying;
}

void Variables::Change::apply_to(std::string& text) const {
    text = unsets ? "" : prepends && !text.empty() ? value + ":" + text : value;
}

Environment Variables::for_unit(const void* owner) const {
    Environment environment = base_;
    for (const Change* change : applying_to(owner)) {
        change->apply_to(environment[change->name]);
        if (change->unsets) environment.erase(change->name);
    }
    return environment;
}

std::string Variables::value_for(const std::string& name, const void* owner) const {
    std::string value = value_of(base_, name);
    for (const Change* change : applying_to(owner)) {
        if (change->name == name) change->apply_to(value);
    }
    return value;
}

Dict Variables::changed_for(const void* owner) const {
    Dict changed;
    for (const Change* change : applying_to(owner)) {
        const std::string rest = change->prepends ? ":" + changed[change->name].text_or("$" + change->name) : "";
        Value value = change->unsets ? Value() : Value(change->value + rest);
        // A toolchain sets a hundred, and each command asks for them.
        if (change->is_first) {
            changed.append(change->name, std::move(value));
        } else {
            changed.set(change->name, std::move(value));
        }
    }
    return changed;
}

bool Variables::is_known(const std::string& name, const void* owner) const {
    const auto settles = [&](const Change* change) { return change->name == name && !change->prepends; };
    return known_ || std::ranges::any_of(applying_to(owner), settles);
}

}  // namespace blocksmith::engine
