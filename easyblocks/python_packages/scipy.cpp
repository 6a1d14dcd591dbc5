#include "science.hpp"

#include <blocksmith/options.hpp>

using namespace blocksmith;
using namespace blocksmith::science;

namespace {

bool ignores_results(Context& context) {
    const Value given = context.parameter("ignore_test_result");
    return given.is_none() ? version_in(context.version(), "<1.9") : given.truthy();
}

// `prefix` holds the trial install.
std::string test_command(Step& step, const std::string& prefix) {
    if (const Value given = step.parameter("runtest"); given.is_text()) return given.as_text();
    const bool is_full = step.flag("enable_slow_tests");
    const std::string call = is_full ? R"(scipy.test("full", verbose=2))" : "scipy.test(verbose=2)";
    const auto script = [&](const char* name) {
        return python_program(step) + " " + shell_quote(join_path(step.start_dir(), name));
    };
    if (ignores_results(step)) return "cd .. && " + python_command(step, "import scipy; " + call);
    if (version_in(step.version(), ">=1.17"))
        return "cd .. && " + python_command(step, "import sys, scipy; sys.exit(not " + call + ")");
    if (version_in(step.version(), ">=1.11")) {
        step.record("test processes", {1, "pytest-xdist can hang inside a cgroup",
                                       "https://github.com/pytest-dev/pytest-xdist/issues/658"});
        return join_words({"cd .. &&", script("dev.py"), "--no-build --install-prefix", shell_quote(prefix), "test -v",
                           is_full ? "-m full" : ""});
    }
    step.write(join_path(step.start_dir(), ".coveragerc"), "").append().because("runtests.py copies it");
    return join_words({"cd .. &&", script("runtests.py"), "-v --no-build --parallel", std::to_string(step.parallel()),
                       is_full ? "-m full" : ""});
}

void allow_failures(Step& step) {
    if (!ignores_results(step)) return;
    allow_all_failures(step, step.flag("ignore_test_result") ? "ignore_test_result is set"
                                                             : "before 1.9, some of scipy's tests always fail");
}

// From the install too, LDFLAGS would replace the flags with which numpy.distutils links.
Dict install_options(Step& step) {
    if (!contains(step.decide("fortran_compiler").as_text(), "gnu95")) return {};
    return {{"preinstallopts", join_words({step.text("preinstallopts"), "unset LDFLAGS &&"})}};
}

void test_with_distutils(Step& step) {
    if (!step.flag("runtest")) return;
    Dict parameters = install_options(step);
    if (!step.parameter("runtest").is_text()) parameters.set("test_runner", "pytest");
    parameters.update({{"testinstall", true}, {"runtest", test_command(step, "")}});
    step.parent(parameters);
    allow_failures(step);
}

void configure_with_meson(Step& step) {
    const Dict packages{{"FlexiBLAS", "flexiblas"}, {"OpenBLAS", "openblas"}, {"IntelMKL", "mkl-dynamic-lp64-seq"}};
    std::string family = step.toolchain().families.lapack;
    for (const char* software : {"FlexiBLAS", "OpenBLAS"}) {
        if (family.empty() && step.dependency(software)) family = software;
    }
    Options options(step, "configopts");
    for (const char* option : {"-Dblas", "-Dlapack"}) {
        if (packages.contains(family)) {
            options.set(option, packages[family].as_text(), "the build has " + family);
        } else if (!options.recipe_has(option)) {
            return step.error("missing-blas",
                              "scipy needs FlexiBLAS, OpenBLAS or MKL, or -Dblas and -Dlapack in configopts",
                              "toolchain");
        }
    }
    step.parent({{"configopts", options.text()}});
}

void test_with_meson(Step& step) {
    if (!step.flag("runtest")) return;
    const std::string root = join_path(step.unit().work_dir, "testinstall"), prefix = root + step.install_dir();
    step.remove(root);
    step.run(join_words({step.text("preinstallopts"), step.text("install_cmd"), "-j", std::to_string(step.parallel()),
                         "install"}))
        .env("DESTDIR", root)
        .id("testinstall")
        .because("scipy cannot be imported from its build directory");
    step.prepend_variable("PYTHONPATH", join_path(prefix, step.decide("site_packages").as_text()))
        .lasts(Lifetime::step);
    step.unset_variable("LDFLAGS").lasts(Lifetime::step).because("it would break the tests that compile");
    const std::string command = join_words({test_command(step, prefix), step.text("testopts")});
    std::string runner = step.text("test_runner");
    if (runner.empty())
        runner = step.parameter("runtest").is_text() ? step.decide("test_runner", command).as_text() : "pytest";
    step.test(step.name(), runner, join_words({step.text("pretestopts"), command})).id("test");
    allow_failures(step);
}

void install_with_meson(Step& step) {
    step.parent();
    const std::string packages = join_path(step.install_dir(), step.decide("site_packages").as_text());
    const std::string metadata = join_path(step.start_dir(), "PKG-INFO"),
                      target = packages + "/scipy-" + step.version() + ".egg-info";
    const char* why = "Meson leaves nothing by which pip would know of scipy";
    if (step.is_file(metadata).value_or(true)) {
        step.copy(metadata, target).because(why);
    } else {  // an archive from git
        step.write(target, "Metadata-Version: 2.1\nName: scipy\nVersion: " + step.version() + "\n").because(why);
    }
}

void sanitycheck(Step& step) {
    step.parent();
    step.run(python_program(step) + " -m pip show scipy | grep -Fx " + shell_quote("Version: " + step.version()))
        .because("otherwise `pip check` fails for every package that needs scipy");
}

Easyblock& declare(Plugin& plugin, const char* versions, const char* summary) {
    return plugin.easyblock("scipy", summary)
        .versions(versions)
        .parameter("enable_slow_tests", "bool", false, "Run the tests that are marked as slow, too")
        .parameter("ignore_test_result", "bool", {}, "Let any number of its tests fail; the default before 1.9")
        .step("sanitycheck", sanitycheck);
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    declare(plugin, "<1.9", "scipy, built with numpy.distutils")
        .extends("FortranPythonPackage")
        .step("test", test_with_distutils)
        .step("install", [](Step& step) { step.parent(install_options(step)); });

    declare(plugin, ">=1.9", "scipy, built with Meson on the toolchain's BLAS and LAPACK")
        .extends("MesonNinja")
        .extends("PythonPackage")
        .step("configure", configure_with_meson)
        .step("test", test_with_meson)
        .step("install", install_with_meson);
}
