#include "cli/audit/printing.hpp"

#include "cli/terminal/output.hpp"
#include "system/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace blocksmith::cli {
namespace {

// Names and versions come from advisories and from installed files, and must not steer the terminal.
std::string without_controls(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return text;
}

std::string package_text(const audit::Package& package) {
    return join_words({package.name, package.version});
}

std::string vulnerability_text(const audit::Vulnerability& found) {
    const auto cve =
        std::ranges::find_if(found.aliases, [](const std::string& alias) { return alias.starts_with("CVE-"); });
    return fmt::format("  {}: {}{}, {}", package_text(found.package), found.advisory,
                       cve == found.aliases.end() ? "" : " (" + *cve + ")",
                       found.fixed ? "fixed in " + *found.fixed : "no fix is known");
}

void print_install(const audit::AuditedInstall& install, std::size_t most) {
    if (install.findings.empty() && install.set_aside.empty()) return;
    print_line(install.module + ": " +
               (install.findings.empty() ? painted("set aside", Tone::caution) : painted("vulnerable", Tone::bad)));
    for (const audit::Vulnerability& found : install.findings) {
        print_line(without_controls(vulnerability_text(found)));
        if (!found.summary.empty()) print_line("    " + painted(found.summary, Tone::aside));
    }
    for (const audit::Vulnerability& found : install.set_aside) {
        print_line(without_controls(vulnerability_text(found)));
        print_line("    set aside: " + found.why.value_or(""));
    }
    if (!install.loaded_by.empty()) print_line("  loaded by " + first_few(install.loaded_by, most));
}

std::string heading_of(const audit::Unjudged& item) {
    switch (item.cause) {
        case audit::Cause::not_searched: return "they could not be searched in full";
        case audit::Cause::unclear_version: return "versions could not be compared";
        case audit::Cause::no_advisories:
            return "no advisories were given for " + enum_name(item.package.value_or(audit::Package()).ecosystem);
        case audit::Cause::no_ecosystem: break;
    }
    return "the software is no Python package, crate, R package or Go module";
}

void print_unjudged(const audit::Audit& result, std::size_t most) {
    std::map<std::pair<audit::Cause, std::string>, Strings> groups;
    for (const audit::AuditedInstall& install : result.modules) {
        std::map<std::pair<audit::Cause, std::string>, Strings> own;
        for (const audit::Unjudged& item : install.not_judged) {
            const std::string package = item.package ? package_text(*item.package) : "";
            own[{item.cause, heading_of(item)}].push_back(package.empty() || item.detail.empty()
                                                              ? package + item.detail
                                                              : fmt::format("{} ({})", package, item.detail));
        }
        for (const auto& [group, items] : own)
            groups[group].push_back(fmt::format("{}: {}", install.module, first_few(items, most)));
    }
    for (const auto& [group, lines] : groups) {
        print_line(fmt::format("{} in {}, since {}:", painted("not judged", Tone::caution),
                               counted(lines.size(), "install"), group.second));
        for (const std::string& line : abridged(lines, most)) print_line("  " + without_controls(line));
    }
}

}  // namespace

void print_audit(const audit::Audit& result, bool in_full) {
    const std::size_t most = in_full ? std::numeric_limits<std::size_t>::max() : 5;
    std::size_t findings = 0, set_aside = 0, vulnerable = 0, judged = 0, incomplete = 0;
    for (const audit::AuditedInstall& install : result.modules) {
        print_install(install, most);
        findings += install.findings.size();
        set_aside += install.set_aside.size();
        judged += install.judged;
        vulnerable += install.findings.empty() ? 0 : 1;
        incomplete += install.not_judged.empty() ? 0 : 1;
    }
    print_unjudged(result, most);
    for (const auto& [ecosystem, coverage] : result.ecosystems)
        print_line(fmt::format("advisories for {}: {}, the newest of {}", ecosystem, coverage.advisories,
                               coverage.newest.empty() ? "no known day" : coverage.newest));
    print_line(fmt::format("{} in {} of {}{}; {} judged; {} not judged in full", counted(findings, "finding"),
                           vulnerable, counted(result.modules.size(), "install"),
                           set_aside > 0 ? fmt::format(", {} set aside", set_aside) : "", counted(judged, "package"),
                           counted(incomplete, "install")));
}

}  // namespace blocksmith::cli
