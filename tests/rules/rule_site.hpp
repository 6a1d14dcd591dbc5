#pragma once

#include "rules/rules.hpp"
#include "support/testing.hpp"

namespace blocksmith::testing {

/// A site with a folder of rules, over an installation whose shipped rules the test chooses.
class RuleSite {
public:
    RuleSite();

    rules::Rules load() const;
    Strings ids() const;
    /// Makes this the site's only file, and runs it over `parameters`, which follow a name, version and toolchain.
    resolve::Edits run(const std::string& rules, const std::string& parameters = {});
    /// The same for one rule, "r".
    resolve::Edits run_one(const std::string& when, const std::string& then, const std::string& parameters = {});
    bool matches(const std::string& when, const std::string& parameters = {});

    TemporaryDirectory folder;
    Settings settings;
    Environment environment;
    host::Host host;
    resolve::Dependencies components;
    std::string identity = "name = 'hello'\nversion = '2.6.1'\ntoolchain = 'foss/2021a'\n";
    Dict parameters;  ///< after the last run
    recipe::Recipe last_recipe;
    int host_questions = 0;
    int easyblock_questions = 0;
};

host::Host profile(const std::string& name);

}  // namespace blocksmith::testing
