#pragma once

#include "host/host.hpp"
#include "resolve/options.hpp"

// Rules and script hooks: docs/rules.md.

namespace blocksmith::rules {

struct Rule;

/// What the places of --hooks held at one time.
struct Snapshot {
    Strings folders;
    std::map<std::string, std::string> texts;  ///< of the rules files, by path
    BLOCKSMITH_FIELDS(folders, texts)
};

/// The shipped rules, then those of --hooks, without those that are switched off. It is cheap to copy.
class Rules {
public:
    /// Throws an input error, with the place, for the first mistake in any file. What `earlier` has is not read again.
    static Rules load(const Settings& settings, const Installation& installation, const Snapshot& earlier = {});

    const Snapshot& snapshot() const { return *snapshot_; }
    const std::vector<Rule>& all() const { return *rules_; }

private:
    std::shared_ptr<const std::vector<Rule>> rules_;
    std::shared_ptr<const Snapshot> snapshot_;
};

/// All the names of each kind that exist, to tell a misspelt one. A kind without a function is not checked.
struct Vocabulary {
    std::function<Strings()> software;
    std::function<Strings()> toolchains;
    std::function<Strings()> easyblocks;
};

/// What conditions ask about, beside the recipe. The functions are called only when a condition needs them, and by one
/// thread at a time.
struct Context {
    Settings settings;
    Environment environment;
    std::function<host::Host()> host;
    /// The names and aliases of the easyblock and its ancestors; none if there is no such easyblock. An empty
    /// `easyblock` asks for the one that is named after the software.
    std::function<Strings(const std::string& easyblock, const std::string& software, const std::string& version)>
        easyblocks;
    recipe::TemplateContext templates;
    bool explain_unmatched = false;
    Vocabulary vocabulary;
};

/// Runs the rules over a recipe, once and in order. Throws an input error for a rule with a misspelt name.
resolve::Edit as_edit(Rules rules, Context context);

}  // namespace blocksmith::rules
