#include "checks.hpp"
#include "completion.hpp"
#include "installing.hpp"
#include "interpreter.hpp"

#include <blocksmith/shell.hpp>

using namespace blocksmith;
using namespace blocksmith::python;

namespace {

struct ExtensionDefaults {
    Value source_urls;
    BLOCKSMITH_FIELDS(source_urls)
};

constexpr std::string_view pypi = "https://pypi.python.org/packages/source/%(nameletter)s/%(name)s";

Value as_modulename(const Strings& names) {
    if (names.empty()) return false;
    return names.size() == 1 ? Value(names.front()) : Value(names);
}

void amend(Step& step) {
    step.parent();
    step.set_template("python", interpreter_template(step));
    const Value given = step.raw_parameter("source_urls");
    const Value urls = given.truthy() ? given : List{pypi};
    if (!given.truthy() && step.raw_parameter("sources").truthy())
        step.set_parameter("source_urls", urls).because("the recipe has no source_urls");
    if (step.is_extension()) step.set_parameter("modulename", as_modulename(module_names(step)));

    Value defaults = step.raw_parameter("exts_default_options");
    if (step.raw_parameter("exts_list").truthy() &&
        !decode_if_table<ExtensionDefaults>(defaults).source_urls.truthy()) {
        defaults.set("source_urls", urls);
        step.set_parameter("exts_default_options", defaults).because("each extension is looked for by its own name");
    }
}

void check(Step& step) {
    step.parent();
    const std::string target = step.text("install_target");
    if (uses_pip(step) && target != "install")
        step.warning("unused-parameter", "install_target has no effect with use_pip", "install_target");
    if (!uses_pip(step) && step.flag("zipped_egg") && target != "easy_install")
        step.error("conflicting-parameters", "zipped_egg needs the install_target easy_install", "zipped_egg");
    const Value options = step.raw_parameter("options");
    for (const std::string& key : options.entries().keys()) {
        if (key != "modulename") step.warning("unused-parameter", "'" + key + "' in options has no effect", "options");
    }
}

void extract(Step& step) {
    if (unpacks_sources(step)) step.parent();
}

// Python links extension modules with the compiler that built it, which need not be the toolchain's.
void link_with_toolchain(Step& step) {
    const std::string compiler = step.variable("CC").value_or("");
    const Value asked = step.parameter("check_ldshared");
    if (compiler.empty() || asked == false) return;
    const Answer<std::string> version = interpreter_version(step);
    if (asked.is_none() && version.known && version_in(version.value, ">=3,<3.7")) return;
    const auto linker = evaluate(step, R"(import sysconfig; print(sysconfig.get_config_var("LDSHARED")))");
    if (!starts_with(linker.value, compiler + " "))
        step.set_variable("LDSHARED", compiler + " -shared").because("the compiler that compiles must also link");
}

void prepare(Step& step) {
    step.parent();
    require_interpreter(step);
    isolate_python(step);
    link_with_toolchain(step);
    if (const auto python = step.dependency("Python"))
        step.set_variable("Python3_ROOT_DIR", python->root).because("CMake would take the newest Python that it finds");
}

void build(Step& step) {
    if (step.round() > 0) return refuse_downloads(step, "build");
    std::string command = step.text("buildcmd");
    if (!uses_pip(step)) command = python_program(step) + " setup.py " + (command.empty() ? "build" : command);
    if (command.empty()) return;
    run_offline(step, join_words({step.text("prebuildopts"), command, step.text("buildopts")})).id("build");
    if (must_watch_downloads(step)) step.again();
}

// Only the last program of a command can be given exclusions, and only its results would be read.
Decision test_runner(Context& context) {
    const std::string& command = context.argument().as_text();
    const std::string_view last = last_command(command);
    const std::string name = program_of(last), before = command.substr(0, command.size() - last.size());
    const bool is_python_2 = starts_with(interpreter_version(context).value, "2.");
    if ((name == "pytest" || name == "py.test") && !contains(before, "pytest") && !is_python_2)
        return {"pytest", "the test command is pytest", ""};
    return {"plain", "only the exit status of this command is known", ""};
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.is_text() || !given.truthy()) return;
    const std::string trial = join_path(step.unit().work_dir, "testinstall");
    if (const Value given = step.parameter("testinstall"); given.is_text() && given != "True")
        step.error("wrong-type", "'testinstall' must be true or false", "testinstall");  // some recipes quote True
    const bool installs_first = step.flag("testinstall");
    if (installs_first) {
        step.remove(trial);
        step.set_variable("EB_PYTHONPACKAGE_TEST_INSTALLDIR", trial).lasts(Lifetime::step);
        step.prepend_variable("EBPYTHONPREFIXES", trial).lasts(Lifetime::step).because("for its .pth files");
        install_into(step, trial, "testinstall");
    }
    const std::string command = join_words({given.as_text(), step.text("testopts")});
    std::string runner = step.text("test_runner");
    if (runner.empty()) runner = step.decide("test_runner", command).as_text();
    step.test(step.name(), runner, join_words({step.text("pretestopts"), command})).id("test");
}

void install(Step& step) {
    if (step.round() > 0) return refuse_downloads(step, "install");
    install_into(step, step.install_dir(), "install");
    if (must_watch_downloads(step)) step.again();
}

// The engine sees to the scripts that a recipe names. The system's interpreter stays named in full, since many
// systems have no program called python.
void postproc(Step& step) {
    step.parent();
    if (!step.raw_parameter("fix_python_shebang_for").is_none() || uses_system_python(step)) return;
    step.fix_shebang(step.install_dir(), "bin/*", "python")
        .because("scripts use the Python that is loaded, such as a virtual environment's");
}

// The engine adds lib/pythonX.Y/site-packages to every module.
void module(Step& step) {
    step.parent();
    for (Action& action : step.actions()) {
        if (action.name() == "LIBRARY_PATH") action.needs(PathNeeds::top_files);  // lib holds only pythonX.Y as a rule
    }
    add_completion(step);
    if (step.unit().package == "Python") return;
    const auto has = [&](const char* pattern) { return !step.glob(step.install_dir(), pattern).value_or({}).empty(); };
    if (has("lib*/python*/site-packages/*.pth"))
        step.module_path("EBPYTHONPREFIXES", "").because("Python reads no .pth file on PYTHONPATH");
    if (const char* compiled = "lib64/python*/site-packages"; uses_system_python(step) && has(compiled))
        step.module_path("PYTHONPATH", compiled).because("some systems keep compiled packages apart");
}

void sanitycheck(Step& step) {
    check_prefix(step);
    check_name_and_version(step);
    check_imports(step);
    check_completion(step);
}

void amend_bundle(Step& step) {
    step.parent();
    if (step.raw_parameter("exts_filter").is_none()) {
        step.set_parameter("exts_filter", Strings{R"(%(python)s -c "import %(ext_name)s")", ""})
            .because("extensions are imported, whichever easyblock builds them");
    }
}

void declare_pip_parameters(Easyblock& block) {
    block.parameter("use_pip", "bool", {}, "Install with pip, not setup.py; the default unless install_target is set")
        .parameter("use_pip_editable", "bool", false, "Let the install point to the source directory")
        .parameter("use_pip_extras", "text", {}, "The package's extras, separated by commas")
        .parameter("use_pip_for_deps", "bool", false, "Let pip download and install what the package requires")
        .parameter("use_pip_requirement", "bool", false, "The source is a requirements file")
        .parameter("pip_ignore_installed", "bool", true, "Leave other installed versions of the package alone")
        .parameter("pip_no_build_isolation", "bool", true, "Build with the loaded modules' tools")
        .parameter("pip_no_index", "bool", {}, "Keep pip from package indexes; the default unless it may download")
        .parameter("pip_verbose", "bool", false, "Have pip show the build's output")
        .parameter("download_dep_fail", "bool", {},
                   "Fail if the build fetches a package; the default without use_pip_for_deps or use_pip_requirement")
        .parameter("sanity_pip_check", "bool", true, "Check that every requirement is met and no version is 0.0.0")
        .parameter("sanity_check_pip_list", "bool", {},
                   "Fail unless pip lists this name and version; by default another version is a warning")
        .parameter("unversioned_packages", "texts", {}, "Packages whose version may be 0.0.0");
}

void declare_parameters(Easyblock& block) {
    block.shell_parameter("buildcmd", "text", {}, "A command that builds; without pip, the arguments of setup.py")
        .shell_parameter("install_src", "text", {}, "What to install, such as a wheel that buildcmd made")
        .shell_parameter("install_target", "text", "install", "The command of setup.py that installs")
        .parameter("zipped_egg", "bool", false, "Install as one zipped egg")
        .parameter("unpack_sources", "bool", {}, "Unpack the sources; the default unless the first is a wheel")
        .parameter("check_ldshared", "bool", {}, "Link with $CC; the default except for Python 3.0 to 3.6")
        .shell_parameter("runtest", "bool|text", true, "The command that tests, or false for no tests")
        .parameter("testinstall", "bool|text", false, "Test a temporary install, not the source directory")
        .parameter("test_runner", "text", {}, "What the test command is: pytest or plain")
        .parameter("modulename", "text|texts|bool", {}, "What the sanity check imports, or false for nothing")
        .parameter("options", "table", {}, "Where an easyconfig sets modulename")
        .parameter("exts_filter", "list", Strings{R"(%(python)s -c "import %(ext_name)s")", ""},
                   "[command, input] that succeeds if an extension is installed")
        .parameter("exts_defaultclass", "text|texts", "PythonPackage", "The easyblock of extensions that name none")
        .parameter("click_autocomplete_bins", "texts", {}, "Click programs for which the module sets up completion")
        .parameter("req_py_majver", "integer|text", {}, "The major version that the system's Python must have")
        .parameter("req_py_minver", "integer|text", {}, "Its lowest minor version")
        .parameter("max_py_majver", "integer|text", {}, "The highest major version of the system's Python")
        .parameter("max_py_minver", "integer|text", {}, "The highest minor version of that major version");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    Easyblock& package = plugin.generic_easyblock("PythonPackage", "Install a Python package with pip or setup.py");
    declare_parameters(package);
    declare_pip_parameters(package);
    package.decision("python", choose_interpreter)
        .decision("site_packages", choose_site_packages)
        .decision("test_runner", test_runner)
        .step("amend", amend)
        .step("check", check)
        .step("extract", extract)
        .step("prepare", prepare)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("postproc", postproc)
        .step("module", module)
        .step("sanitycheck", sanitycheck);

    plugin.generic_easyblock("PythonBundle", "Python packages in one prefix; its parameters are their defaults")
        .extends("Bundle")
        .extends("PythonPackage")
        .parameter("default_easyblock", "text", "PythonPackage",
                   "For components that name none and have none of their own")
        .step("amend", amend_bundle)
        .skip("build")
        .skip("test")
        .skip("install")
        .step("sanitycheck", check_prefix);

    plugin.generic_easyblock("CMakePythonPackage", "cmake, make, make install, and the checks of a Python package")
        .extends("CMakeMake")
        .extends("PythonPackage")
        .shell_parameter("runtest", "bool|text", {}, "The target that tests; true runs ctest");
}
