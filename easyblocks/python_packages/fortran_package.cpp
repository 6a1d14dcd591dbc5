#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

Decision fortran_compiler(Context& context) {
    const std::string family = context.toolchain().families.compiler;
    if (family == "Intel") return {"--compiler=intel --fcompiler=intelem", "the toolchain has Intel's compilers", ""};
    if (family != "GCC" && family != "ClangGCC" && family != "SYSTEM")
        context.error("unknown-compiler", "numpy.distutils cannot be told to use " + family, "toolchain");
    return {"--fcompiler=gnu95", "the toolchain has gfortran", ""};
}

void build(Step& step) {
    const std::string compiler = step.decide("fortran_compiler").as_text();
    Action& command =
        step.run(join_words({step.text("prebuildopts"), contains(compiler, "gnu95") ? "unset LDFLAGS &&" : "",
                             python_program(step), "setup.py build", step.text("buildopts"), compiler}));
    command.id("build").because("for gfortran, LDFLAGS would replace the flags with which numpy.distutils links");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("FortranPythonPackage", "A Python package whose Fortran code numpy.distutils builds")
        .extends("PythonPackage")
        .decision("fortran_compiler", fortran_compiler)
        .step("build", build);
}
