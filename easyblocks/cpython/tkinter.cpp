// Only CPython's own build can make Tkinter. So a whole Python is installed in the work directory, and two parts kept.

#include "cpython.hpp"

using namespace blocksmith;
using namespace blocksmith::cpython;

namespace {

std::string whole_python(Context& context) {
    return join_path(context.unit().work_dir, "python");
}

bool is_python_2(Context& context) {
    return version_in(context.version(), "<3");
}

void check(Step& step) {
    step.parent_step("ConfigureMake", "check");
    const auto python = step.dependency("Python");
    if (!python || !step.dependency("Tk")) {
        step.error("missing-dependency", "Tkinter needs Python and Tk as dependencies", "dependencies");
    } else if (short_version(python->version) != short_version(step.version())) {
        step.error("mismatched-dependencies",
                   "Tkinter " + step.version() + " does not go with Python " + python->version, "dependencies");
    }
    for (const char* parameter : {"ebpythonprefixes", "install_pip"}) {
        if (step.flag(parameter))
            step.warning("unused-parameter", std::string(parameter) + " has no effect on Tkinter", parameter);
    }
}

Decision prefix_option(Context& context) {
    return {"--prefix=" + shell_quote(whole_python(context)), "only Tkinter is kept of this Python"};
}

void install(Step& step) {
    step.parent_step("ConfigureMake", "install");
    const std::string version = short_version(step.version()), package = is_python_2(step) ? "/lib-tk" : "/tkinter";
    const std::string target = join_path(step.install_dir(), site_packages_of(version));
    step.make_directory(target);
    step.move(whole_python(step) + "/lib/python" + version + package, target + package);
    step.copy_matches(whole_python(step), "lib*/python" + version + "/lib-dynload/_tkinter*.so", target)
        .because("Python builds without this module if it cannot use Tk; the end of make's output then says why");
}

void check_import(Step& step) {
    isolate_python(step);
    step.expect_directory({site_packages_of(step.version())});
    step.run(std::string("python -c 'import ") + (is_python_2(step) ? "Tkinter'" : "tkinter'"));
    step.run(
            "python -c 'import _tkinter, os, sys; assert os.path.samefile(os.path.dirname(_tkinter.__file__), "
            "sys.argv[1])' " +
            shell_quote(join_path(step.install_dir(), site_packages_of(step.version()))))
        .always()
        .because("Python may have a Tkinter of its own, for the system's Tk");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Tkinter", "Python's interface to Tk, as a module of its own")
        .versions(">=2.7.9")
        .extends("Python")
        .parameter("ebpythonprefixes", "bool", false, "Has no effect: the interpreter is not kept")
        .parameter("install_pip", "bool", false, "Has no effect: the interpreter is not kept")
        .parameter("optimized", "bool", false, "Optimise with a profile, which does not cover Tkinter")
        .parameter("use_lto", "bool", false, "Optimise while linking")
        .parameter("fix_python_shebang_for", "texts", {}, "Scripts that get #!/usr/bin/env python")
        .decision("prefix_option", prefix_option)
        .step("check", check)
        .step("install", install)
        .step("sanitycheck", check_import);
}
