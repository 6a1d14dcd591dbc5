#pragma once

#include "store/record.hpp"
#include "system/finding.hpp"

// What a build notes beside its actions, for explanations and records.

namespace blocksmith::engine {

/// A finding before it has its place in the recipe, which only the main process knows.
struct PlanFinding {
    Finding finding;
    List path;  ///< leads to the parameter at fault, if there is one
    BLOCKSMITH_FIELDS(flat(finding), path)
};

/// The part of a package, and the round, that a step is for.
struct StepPlace {
    std::optional<std::string> extension;
    std::optional<std::string> component;
    std::size_t iteration = 0;
    BLOCKSMITH_FIELDS(extension, component, iteration)

    bool operator==(const StepPlace&) const = default;
};

struct PlanDecision {
    std::string subject;
    Value value;
    std::string why;
    std::string source;  ///< a link, or else `by`
    std::string by;      ///< an easyblock, "engine" or "rule ID"
    std::optional<std::string> extension;
    std::optional<std::string> component;
    BLOCKSMITH_FIELDS(subject, value, why, source, by, extension, component)

    /// "numpy: blas"
    std::string label() const {
        const std::string child = extension.value_or(component.value_or(""));
        return (child.empty() ? "" : child + ": ") + subject;
    }
};

using store::EasyblockUse;

/// An easyblock that only EasyBuild has.
struct MissingEasyblock {
    std::string easyblock;
    std::optional<std::string> needed_by;  ///< "extension numpy"; nothing for the package itself
    std::string why;
    BLOCKSMITH_FIELDS(easyblock, needed_by, why)
};

}  // namespace blocksmith::engine
