#include "system/finding.hpp"

#include <algorithm>

namespace blocksmith {

std::string Finding::render() const {
    return (position.file.empty() ? "" : position.text() + ": ") + to_text(severity) + ": " + message + " [" + id + "]";
}

const char* to_text(Severity severity) {
    return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

Finding with_waivers(Finding finding, const Strings& waived) {
    if (finding.severity == Severity::note || std::count(waived.begin(), waived.end(), finding.id) == 0) return finding;
    finding.severity = Severity::note;
    finding.message += " (waived)";
    return finding;
}

bool has_error(const Findings& findings) {
    return std::any_of(findings.begin(), findings.end(), [](const auto& f) { return f.severity == Severity::error; });
}

Value to_value(const Finding& finding) {
    return Dict{{"severity", to_text(finding.severity)},
                {"id", finding.id},
                {"message", finding.message},
                {"file", finding.position.file},
                {"line", finding.position.line},
                {"column", finding.position.column}};
}

Finding finding_from_value(const Value& value) {
    const std::string severity = value["severity"].text_or();
    return {severity == "note"      ? Severity::note
            : severity == "warning" ? Severity::warning
                                    : Severity::error,
            value["id"].text_or(), value["message"].text_or(), error_from_value(value).position};
}

}  // namespace blocksmith
