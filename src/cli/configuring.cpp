#include "cli/configuring.hpp"

#include "cli/output.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::cli {

void adopt(Configuration configuration, Invocation& invocation, bool shows) {
    invocation.settings = std::move(configuration.settings);
    const Findings& findings = configuration.findings;
    tell(findings);
    if (shows) {
        List values;
        for (const Finding& finding : findings) values.push_back(to_value(finding));
        invocation.options.update({{"findings", values}, {"files", configuration.files}});
    } else if (has_error(findings)) {
        const bool is_sites = std::any_of(findings.begin(), findings.end(), [](const Finding& finding) {
            return finding.id == "unsupported-setting" && !contains(finding.message, "(from the command line)");
        });
        throw Error::input("nothing was done, because of the settings above")
            .with_suggestion(is_sites ? "--ignore-easybuild-options=NAME,... passes over those that you can do without"
                                      : "");
    }
}

}  // namespace blocksmith::cli
