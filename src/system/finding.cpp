#include "system/finding.hpp"

#include <algorithm>

namespace blocksmith {

std::string Finding::render() const {
    return (position.file.empty() ? "" : position.text() + ": ") + enum_name(severity) + ": " + message + " [" + id +
           "]";
}

Finding with_waivers(Finding finding, const Strings& waived) {
    if (finding.severity == Severity::note || std::count(waived.begin(), waived.end(), finding.id) == 0) return finding;
    finding.severity = Severity::note;
    finding.message += " (waived)";
    return finding;
}

void add_unless_said(Findings& findings, Finding finding) {
    if (std::ranges::count(findings, finding.message, &Finding::message) == 0) findings.push_back(std::move(finding));
}

bool has_error(const Findings& findings) {
    return std::any_of(findings.begin(), findings.end(), [](const auto& f) { return f.severity == Severity::error; });
}

Value to_value(const Finding& finding) {
    return encode(finding);
}

Finding finding_from_value(const Value& value) {
    return decode<Finding>(value);
}

}  // namespace blocksmith
