#pragma once

#include "suites/suite.hpp"
#include "support/testing.hpp"

#include <algorithm>

namespace blocksmith::testing {

/// A folder in which suites run through a real shell. The scratch folder's name needs quoting.
struct Project {
    TemporaryDirectory root;
    std::string folder = root.path();
    Environment environment = current_environment();
    Strings commands;
    std::string log;

    suites::ShellResult shell(const std::string& command, const suites::Watch& watch = {}) {
        commands.push_back(command);
        suites::ShellResult result;
        result.exit = run_command({.arguments = {"bash", "-c", command},
                                   .environment = environment,
                                   .directory = folder,
                                   .is_overdue = watch.is_overdue},
                                  [&](std::string_view text) {
                                      result.output += text;
                                      if (watch.hear) watch.hear(text);
                                  });
        log += "$ " + command + "\n" + result.output;
        return result;
    }

    suites::Results run(const suites::Suite& suite, const suites::Policy& policy = {}) {
        log.clear();
        auto results = run_suite(suite, policy, root / "the $scratch",
                                 [&](const auto& text, const auto& watch) { return shell(text, watch); });
        UNSCOPED_INFO(log);
        return results;
    }
};

/// Sorted.
template <class Items>
Strings tests_of(const Items& items) {
    Strings names;
    for (const auto& item : items) names.push_back(item.test);
    std::sort(names.begin(), names.end());
    return names;
}

inline std::string rendered(const Findings& findings) {
    std::string text;
    for (const Finding& finding : findings) text += finding.render() + "\n";
    return text;
}

}  // namespace blocksmith::testing
