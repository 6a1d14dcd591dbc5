#include "science.hpp"

using namespace blocksmith;
using namespace blocksmith::science;

namespace {

// mkl_rt chooses the kernels for the processor at run time.
void configure(Step& step) {
    const auto mkl = step.dependency("imkl");
    if (!mkl) return;
    const std::string root = mkl->root + (version_in(mkl->version, ">=2021") ? "/mkl/latest" : "/mkl");
    Strings folders = options_in(step, "LDFLAGS", "-L");
    folders.insert(folders.begin(), root + "/lib/intel64");
    step.write("site.cfg", "[mkl]\ninclude_dirs = " + root + "/include\nlibrary_dirs = " + join(folders, ":") + "\n" +
                               (version_in(step.version(), ">=2.8") ? "libraries" : "mkl_libs") + " = mkl_rt\n")
        .because("MKL's vector mathematics make numexpr much faster");
}

void sanitycheck(Step& step) {
    step.parent();
    if (!step.dependency("imkl")) return;
    step.run(python_command(step, R"(import numexpr; assert numexpr.use_vml; numexpr.set_vml_accuracy_mode("low"))"))
        .because("numexpr also builds if it does not find MKL");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("numexpr", "numexpr, with MKL's vector mathematics if the build has MKL")
        .extends("PythonPackage")
        .step("configure", configure)
        .step("sanitycheck", sanitycheck);
}
