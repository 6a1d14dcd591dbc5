#include "document/text_file.hpp"
#include "port/porting.hpp"

#include <algorithm>

namespace blocksmith::port {
namespace {

std::vector<RuleChange> matching_only(const resolve::Edits& here, const resolve::Edits& there) {
    std::vector<RuleChange> changes;
    for (const resolve::Effect& effect : here.effects) {
        if (effect.is_hook || std::ranges::count(there.effects, effect.rule, &resolve::Effect::rule) > 0 ||
            std::ranges::count(changes, effect.rule, &RuleChange::rule) > 0)
            continue;
        const auto unmatched = std::ranges::find(there.unmatched, effect.rule, &resolve::UnmatchedRule::rule);
        changes.push_back({effect.rule, unmatched == there.unmatched.end() ? "" : unmatched->why});
    }
    return changes;
}

}  // namespace

void compare_rules(const resolve::Resolver& resolver, Ported& ported) {
    const std::string& file = ported.original;
    const resolve::Edits before = resolver.resolve(file).edits;
    resolve::Edits after;
    const auto error = catch_error([&] {
        after =
            resolver.resolve(recipe::parse_recipe(decode_text(ported.text, file), file, resolver.options().read)).edits;
    });
    if (error) return ported.problems.push_back(error->message);
    ported.rules_lost = matching_only(before, after);
    ported.rules_gained = matching_only(after, before);
}

}  // namespace blocksmith::port
