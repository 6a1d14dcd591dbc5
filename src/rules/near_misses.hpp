#pragma once

#include "rules/rules.hpp"

namespace blocksmith::rules {

/// One letter more, less or other, or two swapped.
bool is_one_slip_apart(std::string_view left, std::string_view right);

/// The names in a site's rules that name nothing, but nearly do: such a rule would silently never match.
class NearMisses {
public:
    /// What the rule with that id would do to a recipe.
    using Effects = std::function<Value(const std::string& rule, Dict parameters)>;

    /// Throws an input error for one that the vocabulary shows to be wrong.
    NearMisses(const Rules& rules, const Context& context);

    /// Extensions and external modules are in no vocabulary, so their names are compared with each recipe's. Adds to
    /// its findings.
    void look_in(recipe::Recipe& recipe, const resolve::Dependencies& components, const Effects& effects_of) const;

private:
    struct Name {
        std::string key;  ///< of the condition
        std::string pattern;
        Position position;
        std::string rule;
        Strings all_of_rule;  ///< a rule that has both spellings means both
    };

    static std::vector<Name> names_in(const Rule& rule);
    static std::string meant_by(const Name& name, const Strings& candidates, std::size_t shortest_with_slip);
    static std::string describe(const Name& name, const std::string& meant);

    std::vector<Name> unknown_;
};

}  // namespace blocksmith::rules
