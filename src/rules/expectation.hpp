#pragma once

#include "document/field.hpp"

#include <blocksmith/version.hpp>

namespace blocksmith::rules {

/// What a condition asks of one value. If the value is a list, one of its items must do.
struct Expectation {
    enum class Kind {
        pattern,  ///< text with `*`
        range,
        truth,   ///< set and not empty, or the opposite
        one_of,  ///< any of the parts
        table,   ///< each part, of the entry under its key
    };

    Kind kind = Kind::pattern;
    std::string key;
    std::string pattern;
    std::optional<VersionRange> range;
    bool truth = true;
    std::vector<Expectation> parts;

    bool accepts(const Value& found) const;
    /// For one about software: patterns for the names that it can accept.
    Strings names() const;
};

// Each reads one value or a list of alternatives, and throws an input error with the place.
using ExpectationReader = std::function<Expectation(const Field&)>;

Expectation expect_one_of(const Field& field, const ExpectationReader& read_one);
Expectation expect_text(const Field& field);
/// Each pattern must match one of `known`, whatever its case.
Expectation expect_known(const Field& field, const Strings& known);
Expectation expect_version(const Field& field);
Expectation expect_number(const Field& field);
/// For values whose type is not known: parameters, settings and variables.
Expectation expect_anything(const Field& field);

Expectation pattern_expectation(std::string pattern, std::string key = {});
/// A range, or a pattern if it has `*`. `field` gives errors their place.
Expectation version_expectation(const std::string& text, const Field& field, std::string key = {});

}  // namespace blocksmith::rules
