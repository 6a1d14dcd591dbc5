#include "cpython.hpp"

namespace blocksmith::cpython {

bool needs_ctypes_patch(Context& context) {
    const Strings filtered = context.setting("filter-env-vars").texts();
    return contains(filtered, "LD_LIBRARY_PATH") && !contains(filtered, "LIBRARY_PATH");
}

namespace {

struct Extension {
    std::string name;
    Value use_pip;
    BLOCKSMITH_FIELDS(name, use_pip)
};

// Its checksum is already the last of `checksums`, so add_patch() would put it out of place.
void add_ctypes_patch(Step& step) {
    const Value patch = step.raw_parameter("patch_ctypes_ld_library_path");
    List patches = step.raw_parameter("patches").items(), checksums = step.raw_parameter("checksums").items();
    const std::size_t files = step.raw_parameter("sources").items().size() + patches.size();
    if (!needs_ctypes_patch(step)) {
        if (!patch.truthy() || checksums.size() != files + 1) return;
        checksums.pop_back();
        step.set_parameter("checksums", checksums).because("the patch for ctypes is not needed");
    } else if (patch.truthy()) {
        patches.push_back(patch);
        step.set_parameter("patches", patches).because("without LD_LIBRARY_PATH, ctypes would find no library");
    } else {
        step.error("ctypes-without-library-path",
                   "--filter-env-vars names LD_LIBRARY_PATH, so ctypes needs a patch_ctypes_ld_library_path");
    }
}

void amend(Step& step) {
    step.parent();
    add_ctypes_patch(step);
    if (!step.raw_parameter("exts_list").truthy()) return;
    Dict defaults{{"source_urls", List{"https://pypi.python.org/packages/source/%(nameletter)s/%(name)s"}},
                  {"pip_ignore_installed", false},
                  {"buildopts", ""},
                  {"installopts", ""}};
    defaults.update(step.raw_parameter("exts_default_options").entries());
    step.set_parameter("exts_default_options", defaults)
        .because("extensions replace the pip that comes with Python, and take none of make's options");
}

void check(Step& step) {
    step.parent();
    if (step.dependency("libreadline") && !step.dependency("ncurses"))
        step.error("missing-dependency", "libreadline needs ncurses as a dependency too", "dependencies");
    const auto tcl = step.dependency("Tcl"), tk = step.dependency("Tk");
    if (tcl && tk && short_version(tcl->version) != short_version(tk->version))
        step.error("mismatched-dependencies", "Tcl " + tcl->version + " does not go with Tk " + tk->version,
                   "dependencies");
    const Value extensions = step.raw_parameter("exts_list");
    const auto defaults = decode_if_table<Extension>(step.raw_parameter("exts_default_options"));
    for (const Value& extension : extensions.items()) {
        const auto [name, own_choice] = decode_if_table<Extension>(extension);
        const Value& use_pip = own_choice.is_none() ? defaults.use_pip : own_choice;
        if (step.flag("install_pip") && (name == "pip" || name == "setuptools") && use_pip == false)
            step.error("conflicting-parameters", "with install_pip, only pip can replace " + name, "exts_list");
    }
}

void adapt_to_sysroot(Step& step) {
    const std::string sysroot = replace_all(step.setting("sysroot").text_or(), "\\", "\\\\");
    if (sysroot.empty()) return;
    if (version_in(step.version(), "<3.12")) {
        step.edit("setup.py", R"((?<=['"])(?=/usr/(?:include|lib|local)|/lib(?:64)?['"]))", sysroot)
            .because("it looks for the system's headers and libraries, which are those of --sysroot");
    }
    // The patch for ctypes may have taken the call out.
    step.edit("Lib/ctypes/util.py", R"((?<=Popen\(\[')(?=/sbin/ldconfig', '-p'))", sysroot)
        .may_fail()
        .because("ctypes must find the libraries of --sysroot");
}

void patch(Step& step) {
    step.parent();
    adapt_to_sysroot(step);
    if (!step.flag("install_pip")) return;
    step.edit("configure", "(PYTHON_FOR_BUILD=.*-E)'", R"(\1 -s')")
        .may_fail()
        .because("-E hides PYTHONNOUSERSITE, so ensurepip would be content with a pip in your home directory");
}

void prepare(Step& step) {
    step.parent();
    isolate_python(step);
    const std::string home = step.variable("HOME").value_or("");
    if (const std::string file = home + "/.pydistutils.cfg"; !home.empty() && step.is_file(file).value_or(false))
        step.error("distutils-configuration", file + " could send the install elsewhere; move it away");
}

void build(Step& step) {
    const bool is_rebuild = step.is_file(join_path(step.install_dir(), "bin/python")).value_or(false);
    if (is_rebuild && step.state<cpython::State>().runs_itself && step.setting("rpath").truthy()) {
        step.empty_install_dir().because("its RPATH would make the new interpreter profile the old libpython");
    }
    if (!step.flag("ulimit_unlimited")) return step.parent();
    step.record("stack size", {"the hard limit", "ulimit_unlimited is set", ""});
    step.parent({{"prebuildopts", join_words({step.text("prebuildopts"), "ulimit -s hard &&"})}});
}

void install(Step& step) {
    step.parent();
    const std::string version = short_version(step.version()), library = "python" + version;
    const auto link = [&](const std::string& target, const std::string& path, const char* why) {
        step.symlink(target, join_path(step.install_dir(), path)).if_needed().because(why);
    };
    const char* plain = "scripts call it without a version";
    link(library, "bin/python", plain);
    link(library + "-config", "bin/python-config", plain);
    if (step.flag("install_pip")) link("pip" + version, "bin/pip", plain);
    link("../../lib64/" + library + "/lib-dynload", "lib/" + library + "/lib-dynload",
         "some systems' configure puts it in lib64, where Python does not look");
    if (!step.flag("ebpythonprefixes")) return;
    step.copy(join_path(step.unit().data_dir, "scripts/sitecustomize.py"),
              join_path(step.install_dir(), site_packages_of(version) + "/sitecustomize.py"))
        .because("modules name their packages in EBPYTHONPREFIXES");
}

}  // namespace
}  // namespace blocksmith::cpython

BLOCKSMITH_PLUGIN(plugin) {
    using namespace blocksmith;
    plugin.easyblock("Python", "CPython, with pip and its extensions")
        .versions(">=2.7.9")
        .extends("ConfigureMake")
        .parameter("ebpythonprefixes", "bool", true, "Install a sitecustomize.py that reads EBPYTHONPREFIXES")
        .parameter("install_pip", "bool", true, "Install the pip that comes with Python")
        .parameter("optimized", "bool", true, "Optimise with a profile, with GCC 8 or later")
        .parameter("use_lto", "bool", {}, "Optimise while linking; the default with GCC 8 or later")
        .parameter("ulimit_unlimited", "bool", false, "Build with the largest stack that is allowed")
        .parameter("patch_ctypes_ld_library_path", "text", {},
                   "A patch that is applied if --filter-env-vars names LD_LIBRARY_PATH; its checksum comes last")
        .parameter("fix_python_shebang_for", "texts", Strings{"bin/*"}, "Scripts that get #!/usr/bin/env python")
        .parameter("exts_defaultclass", "text|texts", "PythonPackage", "The easyblock of extensions that name none")
        .step("amend", cpython::amend)
        .step("check", cpython::check)
        .step("patch", cpython::patch)
        .step("prepare", cpython::prepare)
        .step("configure", cpython::configure)
        .step("build", cpython::build)
        .step("install", cpython::install)
        .step("sanitycheck", cpython::sanitycheck);
}
