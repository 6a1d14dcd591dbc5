// The prefix is a Julia depot, with one environment that lists its packages and those of its dependencies.

#include <blocksmith/modules.hpp>
#include <blocksmith/paths.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/version_tables.hpp>

using namespace blocksmith;

namespace {

struct ExtensionDefaults {
    Value sources;
    BLOCKSMITH_FIELDS(sources)
};

std::string julia_text(const std::string& text) {
    return "\"" + replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "$", "\\$") + "\"";
}

Dependency julia_of(Context& context) {
    return context.dependency("Julia").value_or(Dependency());
}

/// Under the prefix.
std::string environment(Context& context) {
    return "environments/v" + short_version(julia_of(context).version);
}

void check(Step& step) {
    step.parent();
    const std::string version = julia_of(step).version;
    if (!step.matches(R"(\A\d+\.\d+(?:[.-]|\z))", version))
        return step.error("missing-dependency", "Julia must be a dependency, with its version", "dependencies");
    if (!step.flag("download_pkg_deps")) {
        if (version_in(version, "<1.5"))
            step.error("missing-parameter", "Julia before 1.5 cannot work offline; set download_pkg_deps", "name");
    } else if (!step.is_extension()) {
        step.note("downloads-during-build", "Julia downloads packages that no checksum of the recipe covers",
                  "download_pkg_deps");
    }
}

// The prefix comes first, since Pkg writes there. Nothing of the user's may take part.
std::string search_path(Context& context, const char* variable, const std::string& own, const Strings& julias) {
    Strings entries{own};
    Strings candidates = split(context.variable(variable).value_or(""), ':');
    candidates.insert(candidates.end(), julias.begin(), julias.end());
    for (const std::string& entry : candidates) {
        const bool is_users = contains(entry + "/", "/.julia/") || (starts_with(entry, "@") && entry != "@stdlib");
        if (!entry.empty() && !is_users && !contains(entries, entry)) entries.push_back(entry);
    }
    return join(entries, ":");
}

void prepare(Step& step) {
    step.parent();
    const std::string prefix = step.install_dir(), julia = julia_of(step).root;
    step.set_variable("JULIA_DEPOT_PATH", search_path(step, "JULIA_DEPOT_PATH", prefix,
                                                      {julia + "/local/share/julia", julia + "/share/julia"}))
        .because("packages in ~/.julia would hide missing dependencies");
    const std::string project = join_path(prefix, environment(step)) + "/Project.toml";
    step.set_variable("JULIA_LOAD_PATH", search_path(step, "JULIA_LOAD_PATH", project, {"@stdlib"}));
    step.set_variable("JULIA_PKG_PRECOMPILE_AUTO", "true").because("users cannot write to the install");
    if (!step.flag("download_pkg_deps")) step.set_variable("JULIA_PKG_OFFLINE", "true");
}

Action& run_pkg(Step& step, const std::string& calls) {
    const std::string code =
        "using Pkg; Pkg.activate(" + julia_text(join_path(step.install_dir(), environment(step))) + "); " + calls;
    return step.run(join_words({step.text("preinstallopts"), "julia -e", shell_quote(code), step.text("installopts")}))
        .env("JULIA_NUM_PRECOMPILE_TASKS", std::to_string(step.parallel()))
        .jobs(step.parallel());
}

// Pkg adds only git repositories. Any other source is used where it lies.
Action& develop(Step& step, const std::string& directory) {
    return run_pkg(step, "Pkg.develop(PackageSpec(path=" + julia_text(directory) +
                             "); preserve=PRESERVE_ALL); Pkg.build(" + julia_text(base_name(directory)) + ")");
}

void list_dependencies(Step& step) {
    step.make_directory(join_path(step.install_dir(), environment(step)));
    for (const Dependency& dependency : step.dependencies()) {
        if (dependency.root.empty()) continue;
        for (const std::string& project : step.glob(dependency.root, "packages/*/*Project.toml").value_or({}))
            develop(step, parent_path(project)).because("Pkg must know that " + dependency.name + " has it");
    }
}

void install(Step& step) {
    if (!step.is_extension()) list_dependencies(step);
    if (step.is_directory(step.start_dir() + "/.git").value_or(false)) {
        run_pkg(step, "Pkg.add(url=" + julia_text(step.start_dir()) + "; preserve=PRESERVE_ALL)").id("install");
        return;
    }
    const std::string directory = step.install_dir() + "/packages/" + step.name();
    step.copy(step.start_dir(), directory);
    develop(step, directory).id("install");
}

// An empty entry stands for Julia's defaults. So the user's own depot stays the first, and Pkg still writes there.
void module(Step& step) {
    step.parent();
    step.module_lua(R"(for _, name in ipairs({"JULIA_DEPOT_PATH", "JULIA_LOAD_PATH"}) do
    if mode() == "load" and not os.getenv(name) then setenv(name, ":") end
end
append_path("JULIA_DEPOT_PATH", root)
append_path("JULIA_LOAD_PATH", pathJoin(root, ")" +
                    environment(step) + "/Project.toml\"))");
}

void check_files(Step& step) {
    step.expect_directory({"packages/" + step.name()});
    step.prepend_variable("JULIA_DEPOT_PATH", join_path(step.unit().work_dir, "depot"))
        .lasts(Lifetime::step)
        .because("the check must not write to ~/.julia");
}

void sanitycheck(Step& step) {
    check_files(step);
    if (step.is_extension()) return;  // exts_filter loads it
    for (const std::string& name : names_to_load(step, step.name()))
        step.run("julia -e " + shell_quote("using " + name)).always();
}

void amend_bundle(Step& step) {
    step.parent();
    Value defaults = step.raw_parameter("exts_default_options");
    if (!decode_if_table<ExtensionDefaults>(defaults).sources.is_none()) return;
    defaults.set("sources",
                 List{Dict{{"download_filename", "v%(version)s.tar.gz"}, {"filename", "%(name)s-%(version)s.tar.gz"}}});
    step.set_parameter("exts_default_options", defaults).because("GitHub names each archive by its version alone");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("JuliaPackage", "Install a Julia package into a depot of its own")
        .parameter("download_pkg_deps", "bool", false, "Let Pkg download and install what the package requires")
        .parameter("modulename", "text|texts|bool", {}, "What the sanity check loads, or false for nothing")
        .parameter("options", "table", {}, "Where an easyconfig sets modulename")
        .parameter("exts_filter", "list", Strings{"julia -e 'using %(ext_name)s'", ""},
                   "[command, input] that succeeds if an extension is installed")
        .parameter("exts_defaultclass", "text|texts", "JuliaPackage", "The easyblock of extensions that name none")
        .step("check", check)
        .step("prepare", prepare)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);

    plugin.generic_easyblock("JuliaBundle", "Julia packages in one depot")
        .extends("Bundle")
        .extends("JuliaPackage")
        .step("amend", amend_bundle)
        .step("install", list_dependencies)
        .step("sanitycheck", check_files);
}
