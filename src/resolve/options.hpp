#pragma once

#include "resolve/naming.hpp"
#include "resolve/site_scheme.hpp"
#include "settings/installation.hpp"
#include "settings/settings.hpp"
#include "toolchain/definitions.hpp"

namespace blocksmith::resolve {

/// Changes a recipe once its toolchain is known and before its dependencies are resolved. What it returns becomes
/// Package::edits. It also sees the recipes of toolchains, and may be called from several threads at once.
using Edit = std::function<Edits(recipe::Recipe& recipe, const Dependencies& components)>;

struct Options {
    Strings recipe_paths;     ///< an earlier one wins, here and in the next two
    Strings toolchain_paths;  ///< folders of definitions
    Strings module_paths;
    std::map<std::string, std::string> module_aliases;  ///< from outside the module trees
    Strings external_metadata_files;
    Strings filter_deps;
    Strings hide_deps;
    Strings hide_toolchains;
    bool hidden = false;  ///< hide the modules of the recipes that were named
    bool minimal_toolchains = false;
    bool add_system_to_minimal_toolchains = false;
    bool use_existing_modules = false;
    recipe::ReadOptions read;
    recipe::TemplateContext templates;  ///< without what differs by recipe
    Scheme scheme = Scheme::flat;
    Edit edit;
    // From bridge::SiteClasses.
    SiteScheme site_scheme;
    std::vector<toolchain::PythonToolchain> python_toolchains;
};

/// From the settings. Recipes are looked for on the robot path, then beside the `operands` that are paths, then among
/// the shipped ones. `arch` is the target's; if empty, this machine's.
Options options_from(const Settings& settings, const Installation& installation, const Environment& environment,
                     const Strings& operands, const std::string& arch = {});

}  // namespace blocksmith::resolve
