// What all releases share, which is also the whole procedure from 2.0 on. numpy_1.cpp has what differs before.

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

Decision meson_options(Context& context) {
    const std::string library = context.decide("blas").as_text();
    return {join_words({"-Ccompile-args=-j" + std::to_string(context.parallel()), "-Csetup-args=-Dallow-noblas=false",
                        "-Csetup-args=-Dblas-order=" + library, "-Csetup-args=-Dlapack-order=" + library,
                        contains(context.text("installopts"), "build-dir=") ? "" : "-Cbuild-dir=build-meson"}),
            "Meson keeps to the budget, takes that BLAS or none, and compiles once for the tests and the install"};
}

// Python code that fails without it.
Decision blas_check(Context& context) {
    std::string code =
        R"(import numpy; blas = numpy.show_config(mode="dicts")["Build Dependencies"]["blas"]; assert blas["found"])";
    if (context.decide("blas") == "flexiblas") code += R"(; assert blas["name"] == "flexiblas", blas)";
    return {code, ""};
}

// The parent's step, in which the command with that id installs.
void run_with_meson_options(Step& step, const char* id, Dict parameters) {
    const std::string options = step.decide("meson_options").as_text();
    parameters.set("installopts", join_words({step.text("installopts"), options}));
    step.parent(parameters);
    if (!options.empty()) step.action(id).jobs(step.parallel());
}

void test_speed(Step& step) {
    const char* code =
        "import sys, timeit, numpy; x = numpy.random.random((1000, 1000)); "
        "took = min(timeit.repeat(lambda: numpy.dot(x, x.T), number=3, repeat=3)) / 3 * 1000; "
        R"(print("%d ms, and the limit is %s" % (took, sys.argv[1])); sys.exit(took >= int(sys.argv[1])))";
    step.test("numpy.dot's speed", "plain",
              python_command(step, code) + " " + std::to_string(step.parameter("blas_test_time_limit").as_integer()))
        .id("speed")
        .in(step.unit().work_dir)
        .because("without a fast BLAS, it takes longer than blas_test_time_limit");
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy()) return;
    Dict parameters{{"testinstall", true}};
    if (!given.is_text()) {
        step.symlink(join_path(step.unit().work_dir, "testinstall"), "build-install")
            .because("spin looks there for what to test");
        parameters.update({{"runtest", "spin test --no-build --verbose"}, {"test_runner", "pytest"}});
    }
    run_with_meson_options(step, "testinstall", parameters);
    if (step.flag("ignore_test_result")) allow_all_failures(step, "ignore_test_result is set");
    test_speed(step);
}

void install(Step& step) {
    run_with_meson_options(step, "install", {});
}

void sanitycheck(Step& step) {
    step.parent();
    step.run(python_command(step, step.decide("blas_check").as_text()))
        .because("numpy also builds without the toolchain's BLAS, and is then slow");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("numpy", "numpy on the toolchain's BLAS and LAPACK, with its tests")
        .versions(">=1.15")
        .extends("FortranPythonPackage")
        .parameter("blas_test_time_limit", "integer", 500, "Milliseconds for a product of matrices of 1000 by 1000")
        .parameter("ignore_test_result", "bool", false, "Let any number of its tests fail")
        .decision("blas", blas)
        .decision("meson_options", meson_options)
        .decision("blas_check", blas_check)
        .skip("build")
        .step("test", test)
        .step("install", install)
        .step("sanitycheck", sanitycheck);
}
