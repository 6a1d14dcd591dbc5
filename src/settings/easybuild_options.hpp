#pragma once

#include "settings/given.hpp"
#include "settings/installation.hpp"
#include "system/finding.hpp"

namespace blocksmith {

/// A row of configs/easybuild_options.toml, which explains the fields, or a setting that only we have.
struct EasyBuildOption {
    enum class Kind { ours, action, detail, cosmetic, lacking };
    enum class Takes { nothing, value, optional };

    std::string name;
    Kind kind = Kind::ours;
    Takes takes = Takes::nothing;
    char letter = 0;
    Strings settings;
    Dict values;
    std::string alone;
    std::string separator;
    std::string why;
    Strings anyway;
};

/// What Blocksmith makes of each of EasyBuild's options.
class EasyBuildOptions {
public:
    explicit EasyBuildOptions(const Installation& installation);

    const std::vector<EasyBuildOption>& all() const { return options_; }
    Strings names() const;
    /// By its name or its letter. Null if there is none.
    const EasyBuildOption* find(std::string_view name) const;
    /// With the option's full name: `disable-rpath = true` becomes `rpath = false`. An unknown name stays.
    GivenSetting normalized(GivenSetting given) const;
    /// Assigns one of ours. Otherwise it returns a note for a cosmetic option, and an error for one that we lack, that
    /// is unknown or that is an action of `eb`. Throws an input error for a wrong value.
    Findings apply(Settings& settings, const GivenSetting& given) const;

private:
    std::vector<EasyBuildOption> options_;
};

/// One option as EasyBuild spells it, such as an easystack entry has: ("force", "True"), ("disable-rpath", "true"),
/// ("filter-deps", "a,b"). Returns the notes; throws an input error that names what we lack. `origin` follows "from
/// the".
Findings assign_easybuild_option(Settings& settings, const Installation& installation, const std::string& name,
                                 const std::string& text, const std::string& origin, const Position& position = {});

}  // namespace blocksmith
