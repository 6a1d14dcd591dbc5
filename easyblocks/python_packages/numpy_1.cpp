// numpy 1 is built by numpy.distutils, which takes its libraries from site.cfg. In 1.26, pip builds it again with
// Meson.

#include "science.hpp"

namespace blocksmith::science {
namespace {

std::string libraries_in(Context& context, const char* variable) {
    Strings names;
    for (const std::string& name : options_in(context, variable, "-l")) {
        if (name != "pthread") names.push_back(name);
    }
    return join(names, ", ");
}

// A comma separates the items, so the recipes' patch for MKL reads "-Wl:x" as "-Wl,x".
std::string mkl_libraries_in(Context& context, const char* variable) {
    Strings items;
    for (const std::string& word : split_words(context.variable(variable).value_or(""))) {
        if (word != "-lpthread" && word != "-ldl")
            items.push_back(starts_with(word, "-l") ? word.substr(2) : replace_all(word, ",", ":"));
    }
    return join(items, ",");
}

void write_site_cfg(Step& step) {
    Strings lines{"[DEFAULT]", "library_dirs = " + join(options_in(step, "LDFLAGS", "-L"), ":"),
                  "include_dirs = " + join(options_in(step, "CPPFLAGS", "-I"), ":"), "search_static_first = True"};
    const auto add = [&](const Strings& more) { lines.insert(lines.end(), more.begin(), more.end()); };
    const bool links_mkl = step.dependency("imkl") && !step.dependency("FlexiBLAS");
    if (links_mkl && step.toolchain().families.compiler == "GCC") {
        add({"[mkl]", "lapack_libs =", "mkl_libs = mkl_rt"});
    } else if (links_mkl) {
        add({"[mkl]", "lapack_libs = " + mkl_libraries_in(step, "LIBLAPACK_MT"),
             "mkl_libs = " + mkl_libraries_in(step, "LIBBLAS_MT")});
    } else {
        const std::string lapack = libraries_in(step, "LIBLAPACK_MT");
        add({"[atlas]", "atlas_libs = " + lapack, "[lapack]", "lapack_libs = " + lapack});
        step.set_variable("ATLAS", "1").because("only under that name does numpy take any library for a fast BLAS");
    }
    const std::string fft = links_mkl ? mkl_libraries_in(step, "LIBFFT") : libraries_in(step, "LIBFFT");
    if (!fft.empty()) add({"[fftw]", "libraries = " + fft});
    if (const auto sparse = step.dependency("SuiteSparse")) {
        for (const std::string name : {"amd", "umfpack"})
            add({"[" + name + "]", "library_dirs = " + sparse->root + "/lib",
                 "include_dirs = " + sparse->root + "/include", join({name, "_libs = ", name}, "")});
    }
    step.write("site.cfg", join(lines, "\n") + "\n").because("numpy and scipy take the toolchain's BLAS from it");
}

// 1.26 takes one library, not an order of them.
Decision meson_options(Context& context) {
    const Decision later = context.inherited();
    return {replace_all(later.value.as_text(), "-order=", "="), later.why};
}

void test(Step& step) {
    if (step.parameter("runtest") != true) return step.parent();
    const char* code = step.flag("ignore_test_result") ? "import numpy; numpy.test(verbose=2)"
                                                       : "import sys, numpy; sys.exit(not numpy.test(verbose=2))";
    step.parent({{"runtest", "unset LDFLAGS && cd .. && " + python_command(step, code)}, {"test_runner", "pytest"}});
}

void module(Step& step) {
    step.parent();
    const std::string core = step.decide("site_packages").as_text() + "/numpy/core/";
    for (const auto& [variable, folder] :
         {std::pair{"CPATH", "include"}, {"LD_LIBRARY_PATH", "lib"}, {"LIBRARY_PATH", "lib"}})
        step.module_path(variable, core + folder).because("other packages compile against numpy");
}

void configure_without_meson(Step& step) {
    step.parent();
    step.set_variable("MATHLIB", "m")
        .because("with -fno-math-errno its test for libm is optimised away, and it would use inexact functions");
}

Decision no_meson_options(Context& /*context*/) {
    return {"", "Meson builds numpy only from 1.26 on"};
}

Decision blas_check_without_meson(Context& /*context*/) {
    return {R"(import numpy; assert "HAVE_CBLAS" in dict(numpy.__config__.blas_opt_info["define_macros"]))", ""};
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("numpy", "numpy 1: site.cfg and setup.py")
        .versions(">=1.15,<2")
        .extends("numpy")
        .decision("meson_options", meson_options)
        .step("configure", write_site_cfg)
        .step("build", [](Step& step) { step.parent_step("FortranPythonPackage", "build"); })
        .step("test", test)
        .step("module", module);

    plugin.easyblock("numpy", "numpy before 1.26: no Meson")
        .versions(">=1.15,<1.26")
        .extends("numpy")
        .decision("meson_options", no_meson_options)
        .decision("blas_check", blas_check_without_meson)
        .step("configure", configure_without_meson);
}

}  // namespace blocksmith::science
