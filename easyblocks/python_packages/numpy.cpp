#include "science.hpp"

using namespace blocksmith;
using namespace blocksmith::science;

namespace {

// As numpy's Meson build calls it; empty if there is none. FlexiBLAS comes first, as it has the others behind it.
Decision blas(Context& context) {
    for (const std::string software : {"FlexiBLAS", "imkl", "BLIS", "OpenBLAS"}) {
        if (context.dependency(software))
            return {software == "imkl" ? "mkl" : to_lower(software), software + " is among the dependencies", ""};
    }
    context.error("missing-blas", "numpy needs FlexiBLAS, imkl, BLIS or OpenBLAS", "toolchain");
    return {"", "", ""};
}

// For the trial install and the real one.
Dict install_options(Step& step) {
    if (version_in(step.version(), "<1.26")) return {};
    const std::string library = step.decide("blas").as_text();
    const std::string order = version_in(step.version(), ">=2") ? "-order=" : "=";
    return {{"installopts", join_words({step.text("installopts"), "-Ccompile-args=-j" + std::to_string(step.parallel()),
                                        "-Csetup-args=-Dallow-noblas=false", "-Csetup-args=-Dblas" + order + library,
                                        "-Csetup-args=-Dlapack" + order + library})}};
}

void count_jobs(Step& step, const char* id) {
    if (version_in(step.version(), ">=1.26")) step.action(id).jobs(step.parallel());
}

void configure(Step& step) {
    if (version_in(step.version(), ">=2")) return;
    write_numpy_site_cfg(step);
    if (version_in(step.version(), "<1.26")) {
        step.set_variable("MATHLIB", "m")
            .because("with -fno-math-errno its test for libm is optimised away, and it would use inexact functions");
    }
}

void build(Step& step) {
    if (version_in(step.version(), "<2")) step.parent();
}

std::string test_command(Step& step) {
    if (version_in(step.version(), ">=2")) {
        step.symlink(join_path(step.unit("work_dir").as_text(), "testinstall"), "build-install")
            .because("spin looks there for what to test");
        return "spin test --no-build --verbose";
    }
    const char* code = step.flag("ignore_test_result") ? "import numpy; numpy.test(verbose=2)"
                                                       : "import sys, numpy; sys.exit(not numpy.test(verbose=2))";
    return "unset LDFLAGS && cd .. && " + python_command(step, code);
}

void test_speed(Step& step) {
    const char* code =
        "import sys, timeit, numpy; x = numpy.random.random((1000, 1000)); "
        "took = min(timeit.repeat(lambda: numpy.dot(x, x.T), number=3, repeat=3)) / 3 * 1000; "
        R"(print("%d ms, and the limit is %s" % (took, sys.argv[1])); sys.exit(took >= int(sys.argv[1])))";
    step.test("numpy.dot's speed", "plain",
              python_command(step, code) + " " + std::to_string(step.parameter("blas_test_time_limit").as_integer()))
        .id("speed")
        .in(step.unit("work_dir").as_text())
        .because("without a fast BLAS, it takes longer than blas_test_time_limit");
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy()) return;
    Dict parameters = install_options(step);
    parameters.set("testinstall", true);
    if (!given.is_text()) parameters.update({{"runtest", test_command(step)}, {"test_runner", "pytest"}});
    step.parent(parameters);
    count_jobs(step, "testinstall");
    if (step.flag("ignore_test_result")) allow_all_failures(step, "ignore_test_result is set");
    test_speed(step);
}

void install(Step& step) {
    step.parent(install_options(step));
    count_jobs(step, "install");
}

void module(Step& step) {
    step.parent();
    if (version_in(step.version(), ">=2")) return;
    const std::string core = step.decide("site_packages").as_text() + "/numpy/core/";
    for (const auto& [variable, folder] :
         {std::pair{"CPATH", "include"}, {"LD_LIBRARY_PATH", "lib"}, {"LIBRARY_PATH", "lib"}})
        step.module_path(variable, core + folder).because("other packages compile against numpy");
}

void sanitycheck(Step& step) {
    step.parent();
    std::string code = R"(import numpy; assert "HAVE_CBLAS" in dict(numpy.__config__.blas_opt_info["define_macros"]))";
    if (version_in(step.version(), ">=1.26")) {
        code =
            R"(import numpy; blas = numpy.show_config(mode="dicts")["Build Dependencies"]["blas"]; assert blas["found"])";
        if (step.decide("blas") == "flexiblas") code += R"(; assert blas["name"] == "flexiblas", blas)";
    }
    step.run(python_command(step, code)).because("numpy also builds without the toolchain's BLAS, and is then slow");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("numpy", "numpy on the toolchain's BLAS and LAPACK, with its tests")
        .versions(">=1.15")
        .extends("FortranPythonPackage")
        .parameter("blas_test_time_limit", "integer", 500, "Milliseconds for a product of matrices of 1000 by 1000")
        .parameter("ignore_test_result", "bool", false, "Let any number of its tests fail")
        .decision("blas", blas)
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
