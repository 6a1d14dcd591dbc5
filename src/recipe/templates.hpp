#pragma once

#include <blocksmith/value.hpp>

namespace blocksmith::recipe {

/// The text of each template by its classic name. Add the build's own with set().
using Templates = Dict;

/// What templates need beside the parameters.
struct TemplateContext {
    std::string arch = "x86_64";
    /// Name and version, for %(pyver)s and the like. Of two with one name, the later counts: give the dependencies,
    /// then the build dependencies, then the toolchain's components.
    std::vector<std::pair<std::string, std::string>> dependencies;
    Strings cuda_compute_capabilities;  ///< if empty, the recipe's own
    Strings amdgcn_capabilities;        ///< if empty, the recipe's own
    std::string module_name;
    std::string sysroot;
    std::string software_commit;
    bool rpath = true;
};

/// Templates that use others, as a versionsuffix of "-Python-%(pyver)s" does, come expanded.
Templates templates_of(const Dict& parameters, const TemplateContext& context);
/// The parent's templates with the name and version of an extension or component, from its full parameters.
Templates child_templates(const Templates& parent, const Dict& child_parameters);

/// Replaces each %(name)s, in keys too. %%(name)s gives %(name)s, and any other % stays. A text that uses a name with
/// no value stays wholly as it is, so that it can be expanded later, and the name is added once to `unresolved`.
std::string expand_text(std::string_view text, const Templates& templates, Strings* unresolved = nullptr);
Value expand(const Value& value, const Templates& templates, Strings* unresolved = nullptr);

/// "builddir" for "build_dir"; any other name as it is. `unresolved` holds classic names.
std::string_view classic_template_name(std::string_view name);
/// Those that only the build can fill in: builddir, installdir, start_dir, parallel, mpi_cmd_prefix, and the
/// ext_name, ext_version and src of `exts_filter`.
const Strings& build_time_template_names();
/// Every classic name, whether or not a given recipe has a value for it.
const Strings& known_template_names();

}  // namespace blocksmith::recipe
