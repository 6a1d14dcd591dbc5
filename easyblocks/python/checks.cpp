#include "checks.hpp"

#include "interpreter.hpp"

#include <blocksmith/modules.hpp>
#include <blocksmith/paths.hpp>

#include <algorithm>
#include <utility>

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

// Spellings that PEP 440 takes for one version give the same text: 2023.07 and 2023.7.0, or 1.0-RC1 and 1.0rc1+cpu.
std::string comparable_version(std::string_view version) {
    std::string text = to_lower(version.substr(0, version.find('+')));
    if (starts_with(text, "v")) text.erase(0, 1);
    for (const auto& [word, letter] : {std::pair{"alpha", "a"}, {"beta", "b"}}) text = replace_all(text, word, letter);
    Strings parts;
    const auto drop_zeros = [&] {
        while (parts.size() > 1 && parts.back() == "0") parts.pop_back();
    };
    for (std::size_t start = 0; (start = text.find_first_not_of(".-_", start)) != std::string::npos;) {
        const bool is_number = parse_integer(text.substr(start, 1)).has_value();
        const std::size_t end =
            is_number ? text.find_first_not_of("0123456789", start) : text.find_first_of("0123456789.-_", start);
        std::string part = text.substr(start, end - start);
        if (is_number) part.erase(0, std::min(part.find_first_not_of('0'), part.size() - 1));
        if (!is_number) drop_zeros();
        parts.push_back(std::move(part));
        start = end;
    }
    drop_zeros();
    return join(parts, ".");
}

/// The versions of a package that pip would list, from names such as PyYAML-6.0.dist-info and six-1.16-py3.9.egg.
Strings versions_among(const Strings& metadata, const std::string& package) {
    Strings versions;
    for (const std::string& path : metadata) {
        const std::string file = base_name(path);
        const Strings parts = split(file.substr(0, file.rfind('.')), '-');
        if (parts.size() > 1 && normalized(parts[0]) == normalized(package)) versions.push_back(parts[1]);
    }
    return versions;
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

void check_name_and_version(Step& step) {
    const Value asked = step.parameter("sanity_check_pip_list");
    if (asked == false || step.version().empty()) return;
    Strings metadata;
    const std::string site_packages = join_path(step.install_dir(), step.decide("site_packages").as_text());
    for (const char* pattern : {"*.dist-info", "*.egg-info", "*.egg"}) {
        const Answer<Strings> found = step.glob(site_packages, pattern);
        if (!found.known) return;
        metadata.insert(metadata.end(), found.value.begin(), found.value.end());
    }
    const Strings versions = versions_among(metadata, step.name());
    const std::string wanted = comparable_version(step.version());
    const auto is_wanted = [&](const std::string& version) { return comparable_version(version) == wanted; };
    if (std::any_of(versions.begin(), versions.end(), is_wanted)) return;
    // Many a module has another name than its package, so only a recipe that asks is held to that.
    if (versions.empty() && !asked.truthy()) return;
    const std::string message =
        versions.empty() ? "pip lists no package " + step.name() + " in the install; give it the name that pip has"
                         : step.name() + " was installed as version " + join(versions, " and ") + ", not " +
                               step.version() + "; correct the version or the source";
    if (asked.truthy()) return step.error("python-package-differs", message, "sanity_check_pip_list");
    if (versions != Strings{"0.0.0"}) step.warning("python-package-differs", message);  // that has its own finding
}

void check_imports(Step& step) {
    if (step.is_extension()) return;  // the engine imports it, through exts_filter
    for (const std::string& name : module_names(step))
        step.run(python_command(step, "import " + name)).id("import " + name).always();
}

}  // namespace blocksmith::python
