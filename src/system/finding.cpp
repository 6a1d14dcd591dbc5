#include "system/finding.hpp"

#include <algorithm>

#include <blocksmith/text.hpp>

namespace blocksmith {

std::string Finding::render() const {
    return (position.file.empty() ? "" : position.text() + ": ") + enum_name(severity) + ": " + message + " [" + id +
           "]";
}

Finding with_waivers(Finding finding, const Strings& waived) {
    if (finding.severity == Severity::note || !contains(waived, finding.id)) return finding;
    finding.severity = Severity::note;
    finding.message += " (waived)";
    return finding;
}

void add_unless_said(Findings& findings, Finding finding) {
    if (std::ranges::count(findings, finding.message, &Finding::message) == 0) findings.push_back(std::move(finding));
}

bool has_error(const Findings& findings) {
    return std::ranges::any_of(findings, [](const auto& f) { return f.severity == Severity::error; });
}

}  // namespace blocksmith
