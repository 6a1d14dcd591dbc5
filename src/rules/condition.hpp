#pragma once

#include "rules/expectation.hpp"

namespace blocksmith::rules {

class Facts;

/// A rule's `when`, or a part of it.
struct Condition {
    enum class Kind { all, any, negation, test };

    Kind kind = Kind::all;
    std::vector<Condition> parts;  ///< the cheapest first
    std::string key;               ///< of a test: see Facts::get
    std::string detail;
    Expectation expected;
    std::optional<Expectation> count;  ///< of a test of `gpu`: how many must be as expected
    std::string written;               ///< the value in the file, for explanations
    Position position;

    bool holds(const Facts& facts) const;
    /// For one that does not hold: the first part that fails, with the value found.
    std::string why_not(const Facts& facts) const;
    /// The tests of that key; those under a `not` only if asked for.
    std::vector<const Condition*> tests_of(std::string_view wanted, bool negated_too = false) const;
};

/// `configs` holds microarchitectures.toml. Throws an input error with the place.
Condition read_condition(const Field& when, const std::string& configs);

/// The classic name of the parameter that the entry's key names. Easyblocks have their own, which are not known before
/// one is chosen, so only a name that is one slip of the finger from a core parameter is refused.
std::string parameter_name(const std::string& written, const Field& field);

}  // namespace blocksmith::rules
