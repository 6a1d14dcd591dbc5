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

}  // namespace

void write_numpy_site_cfg(Step& step) {
    Strings lines{"[DEFAULT]", "library_dirs = " + join(options_in(step, "LDFLAGS", "-L"), ":"),
                  "include_dirs = " + join(options_in(step, "CPPFLAGS", "-I"), ":"), "search_static_first = True"};
    const auto add = [&](const Strings& more) { lines.insert(lines.end(), more.begin(), more.end()); };
    const bool links_mkl = step.dependency("imkl") && !step.dependency("FlexiBLAS");
    if (links_mkl && step.toolchain()["families"]["compiler"] == "GCC") {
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

}  // namespace blocksmith::science
