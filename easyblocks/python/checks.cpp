#include "checks.hpp"

#include "interpreter.hpp"

#include <blocksmith/modules.hpp>
#include <blocksmith/paths.hpp>

namespace blocksmith::python {
namespace {

struct VersionExemptions {
    Strings unversioned_packages;
    BLOCKSMITH_FIELDS(unversioned_packages)
};

// As in the names of .dist-info folders.
std::string normalized(std::string_view name) {
    return replace_all(replace_all(to_lower(name), "-", "_"), ".", "_");
}

// A build that cannot work out its version calls it 0.0.0, which then satisfies no other package.
void refuse_missing_versions(Step& step, const std::string& site_packages) {
    Strings allowed = step.texts("unversioned_packages");
    const Value extensions = step.raw_parameter("exts_list");
    for (const Value& extension : extensions.items()) {
        for (const std::string& name : decode_if_table<VersionExemptions>(extension).unversioned_packages)
            allowed.push_back(name);
    }
    for (std::string& name : allowed) name = normalized(name);
    for (const std::string& path : step.glob(site_packages, "*-0.0.0[.-]*").value_or({})) {
        const std::string file = base_name(path), name = file.substr(0, file.find("-0.0.0"));
        if (contains(allowed, normalized(name))) continue;
        step.error("unversioned-package",
                   name +
                       " was installed as version 0.0.0; add the build dependency that finds its version, such as "
                       "setuptools_scm, or list it in unversioned_packages");
    }
}

std::string pip_check(Context& context) {
    if (!uses_system_python(context)) return python_program(context) + " -m pip check";
    return join_words({shell_quote(join_path(context.unit().data_dir, "scripts/pip-check")), python_program(context),
                       shell_quote(context.install_dir())});
}

}  // namespace

Strings module_names(Context& context) {
    return names_to_load(context, replace_all(to_lower(context.name()), "-", "_"));
}

void check_prefix(Step& step) {
    isolate_python(step);
    const std::string site_packages = step.decide("site_packages").as_text();
    if (!step.is_extension()) step.expect_directory({site_packages}).id("site_packages");
    if (!step.flag("sanity_pip_check")) return;
    step.run(pip_check(step))
        .id("pip check")
        .always()
        .once()
        .because("pip installs with --no-deps, so nothing else notices a missing requirement");
    refuse_missing_versions(step, join_path(step.install_dir(), site_packages));
}

void check_imports(Step& step) {
    if (step.is_extension()) return;  // the engine imports it, through exts_filter
    for (const std::string& name : module_names(step))
        step.run(python_command(step, "import " + name)).id("import " + name).always();
}

}  // namespace blocksmith::python
