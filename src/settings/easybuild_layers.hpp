#pragma once

#include "settings/easybuild_options.hpp"
#include "settings/layers.hpp"

namespace blocksmith {

/// Puts what is written for EasyBuild into a configuration. The table of options is read only if there is any.
class EasyBuildLayers {
public:
    EasyBuildLayers(Configuration& configuration, const Installation& installation, Spelling call, Errors& errors)
        : configuration_(configuration), installation_(installation), call_(call), errors_(errors) {}

    /// The files, then the variables. What one of `stronger` replaces is not judged.
    void apply_site(const Strings& files, const Environment& environment, const GivenSettings& stronger);
    /// Of an option that is given twice, the last counts.
    void apply(const GivenSettings& given);

private:
    const EasyBuildOptions& options();
    void add_variables(const Environment& environment, GivenSettings& given, GivenSettings& passed_over);

    Configuration& configuration_;
    const Installation& installation_;
    Spelling call_;
    Errors& errors_;  ///< wrong lines and values
    std::optional<EasyBuildOptions> options_;
};

}  // namespace blocksmith
