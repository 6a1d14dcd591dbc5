#include "engine/steps/variables.hpp"

#include "system/error.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <set>

namespace blocksmith::engine {

void Variables::reset(Environment base, bool known) {
    base_ = std::move(base);
    known_ = known;
    changes_.clear();
}

void Variables::change(const Action& action, const void* owner) {
    const auto& [name, value, lifetime] = *action.variable();
    if (name.empty() || contains(name, "=")) throw Error::failure("'" + name + "' is no name for a variable");
    const bool ends_with_step = lifetime == action::Lifetime::step;
    if (ends_with_step) step_owners_.push_back(owner);
    changes_[lifetime == action::Lifetime::package ? nullptr : owner].push_back(
        {name, value, action.is<action::PrependVariable>(), action.is<action::UnsetVariable>(), ends_with_step,
         ++count_});
}

void Variables::end_step() {
    for (const void* owner : step_owners_)
        std::erase_if(changes_[owner], [](const Change& change) { return change.ends_with_step; });
    step_owners_.clear();
}

std::vector<const Variables::Change*> Variables::applying_to(const void* owner) const {
    std::vector<const Change*> applying;
    for (const void* key : std::set<const void*>{nullptr, owner}) {
        if (const auto found = changes_.find(key); found != changes_.end()) {
            for (const Change& change : found->second) applying.push_back(&change);
        }
    }
    std::ranges::sort(applying, {}, &Change::number);
    return applying;
}

Environment Variables::for_unit(const void* owner) const {
    Environment environment = base_;
    for (const Change* change : applying_to(owner)) {
        std::string& value = environment[change->name];
        value = change->prepends && !value.empty() ? join({change->value, value}, ":") : change->value;
        if (change->unsets) environment.erase(change->name);
    }
    return environment;
}

Dict Variables::changed_for(const void* owner) const {
    Dict changed;
    for (const Change* change : applying_to(owner)) {
        const std::string rest = change->prepends ? ":" + changed[change->name].text_or("$" + change->name) : "";
        changed.set(change->name, change->unsets ? Value() : Value(change->value + rest));
    }
    return changed;
}

bool Variables::is_known(const std::string& name, const void* owner) const {
    const auto settles = [&](const Change* change) { return change->name == name && !change->prepends; };
    return known_ || std::ranges::any_of(applying_to(owner), settles);
}

}  // namespace blocksmith::engine
