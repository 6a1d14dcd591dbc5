#pragma once

#include "system/error.hpp"

namespace blocksmith {

enum class Severity { error, warning, note };
BLOCKSMITH_ENUM(Severity, error, warning, note)

/// Something wrong or worth knowing that does not stop the looking. A site waives it by its id.
struct Finding {
    Severity severity = Severity::error;
    std::string id;  ///< stable, in kebab-case: "unknown-parameter"
    std::string message;
    Position position;
    BLOCKSMITH_FIELDS(severity, id, message, flat(position))

    /// "file:3:1: warning: message [id]"
    std::string render() const;
};
using Findings = std::vector<Finding>;

/// A note if its id is among `waived`.
Finding with_waivers(Finding finding, const Strings& waived);
/// Unless one has its message already.
void add_unless_said(Findings& findings, Finding finding);
bool has_error(const Findings& findings);

}  // namespace blocksmith
