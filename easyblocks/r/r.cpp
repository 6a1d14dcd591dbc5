#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

Decision features(Context& context) {
    Strings options{"--with-blas", "--with-lapack"};
    for (const char* name : {"Tcl", "Tk"}) {
        const auto found = context.dependency(name);
        if (!found) continue;
        const std::string script = join_path(found->root, "lib/" + to_lower(name) + "Config.sh");
        if (context.is_file(script).value_or(true))
            options.push_back("--with-" + to_lower(name) + "-config=" + shell_quote(script));
    }
    if (!contains(to_lower(context.text("configopts")), "--with-x="))
        options.emplace_back(context.dependency("X11") ? "--with-x=yes" : "--with-x=no");
    for (const auto& [name, option] : {std::pair{"cairo", "--with-cairo"},
                                       {"libjpeg-turbo", "--with-jpeglib"},
                                       {"libpng", "--with-libpng"},
                                       {"LibTIFF", "--with-libtiff"}}) {
        if (context.dependency(name)) options.emplace_back(option);
    }
    return {join_words(options), "they follow the dependencies"};
}

// configure falls back to reference code without a word, and that is many times slower.
void check_linear_algebra(Step& step) {
    const Answer<CommandResult> result = step.result("configure");
    if (!result.known) return;
    for (const std::string& line : split(result.value.output, '\n')) {
        if (contains(line, "External libraries:") && contains(line, "BLAS(") && contains(line, "LAPACK(") &&
            !contains(line, "(generic)"))
            return;
    }
    if (!step.variable("LIBBLAS").value.empty() && !contains(result.value.output, "BLAS("))
        return step.error("slow-linear-algebra",
                          "R's configure did not take the toolchain's BLAS; config.log says why");
    step.warning("slow-linear-algebra",
                 "R's configure found no optimised BLAS and LAPACK, so matrix code will be slow");
}

void configure(Step& step) {
    if (step.round() > 0) return check_linear_algebra(step);
    if (const std::string blas = step.variable("LIBBLAS").value; !blas.empty())
        step.set_variable("BLAS_LIBS", blas).lasts(Lifetime::package).because("R finds LAPACK in the same library");
    step.parent({{"configopts", join_words({step.text("configopts"), step.decide("features").as_text()})}});
    step.again();
}

void module(Step& step) {
    step.parent();
    for (const char* name : {"LD_LIBRARY_PATH", "LIBRARY_PATH"}) {
        step.module_path(name, "lib/R/lib");
        step.module_path(name, "lib64/R/lib").unlikely();
    }
}

void sanitycheck(Step& step) {
    for (const char* file :
         {"bin/R", "bin/Rscript", "lib/R/include/R.h", "lib/R/include/Rconfig.h", "lib/R/include/Rinternals.h",
          "lib/R/lib/libR.so", "lib/R/modules/internet.so", "lib/R/modules/lapack.so"})
        step.expect_file({file});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("R", "R, with packages as its extensions")
        .extends("ConfigureMake")
        .parameter("exts_defaultclass", "text|texts", "RPackage", "The easyblock of extensions that name none")
        .decision("features", features)
        .step("configure", configure)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
