#include "python_files.hpp"

#include <blocksmith/modules.hpp>
#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

// Libint's sources are those of a compiler, which writes the sources of the library.
void configure_libint(Step& step) {
    const std::string library = "libint-" + step.version();
    step.run("./autogen.sh");
    step.run(join_words({step.text("preconfigopts"), "./configure", step.text("configopts"),
                         step.text("libint_compiler_configopts")}))
        .id("configure compiler");
    step.run("make export").id("export").because("its compiler writes the library's sources");
    step.extract(library + ".tgz", step.start_dir());
    Options options(step, "configopts");
    if (step.flag("with_fortran")) options.add("-DENABLE_FORTRAN=ON", "with_fortran");
    options.add("-DLIBINT2_BUILD_SHARED_AND_STATIC_LIBS=ON", "CP2K links the static library");
    step.parent({{"configopts", options.text()}, {"srcdir", library}});
}

void libint_module(Step& step) {
    step.parent();
    add_header_folder(step, "include/libint2", "its headers include each other without the directory");
}

void sanity_check_libint(Step& step) {
    expect_files(step, "", "lib/libint2.a lib/libint2.so include/libint2.h include/libint2.hpp");
    if (step.flag("with_fortran")) step.expect_file({"include/libint_f.mod"});
    expect_directories(step, "include/libint2 lib/pkgconfig share/libint");
}

void build_flook(Step& step) {
    Options options(step, "buildopts");
    options.add("liball", "the library with Lua in it");
    for (const auto& [family, vendor] :
         {std::pair{"GCC", "gnu"}, {"Intel", "intel"}, {"Clang", "clang"}, {"PGI", "pgi"}}) {
        if (compiler_is(step, family)) options.set("VENDOR", vendor, "the toolchain's compilers");
    }
    for (const char* option : {R"(FFLAGS="$FFLAGS")", R"(CFLAGS="$CFLAGS")"})
        options.add(option, "the toolchain's flags");
    step.parent({{"buildopts", options.text()}});
}

void install_flook(Step& step) {
    step.parent({{"installopts", Options(step, "installopts").set("PREFIX", step.install_dir(), "the prefix").text()}});
}

void configure_openbabel(Step& step) {
    Options options(step, "configopts");
    options.add("-DENABLE_TESTS=ON", "so that runtest has tests to run");
    options.add("-DBUILD_GUI=OFF", "it would link the system's wxWidgets");
    if (step.dependency("Python") && step.flag("with_python_bindings")) {
        options.add("-DPYTHON_BINDINGS=ON", "Python is a dependency");
        options.add("-DRUN_SWIG=ON", "the bindings are not among the sources");
        simulation::add_python_files(step, options);
    }
    if (const auto eigen = step.dependency("Eigen"))
        options.set("-DEIGEN3_INCLUDE_DIR", eigen->root + "/include", "Eigen is a dependency");
    step.make_directory(step.install_dir()).because("its tests look for plugins there");
    step.parent({{"configopts", options.text()}});
}

void openbabel_module(Step& step) {
    step.parent();
    step.module_variable("BABEL_LIBDIR", join_path(step.install_dir(), "lib/openbabel/" + step.version()));
    step.module_variable("BABEL_DATADIR", join_path(step.install_dir(), "share/openbabel/" + step.version()));
}

void sanity_check_openbabel(Step& step) {
    expect_files(step, "", "bin/obabel lib/libopenbabel.so");
    step.expect_directory({"share/openbabel"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Libint", "Molecular integrals: runs Libint's compiler, and builds the library that it writes")
        .versions(">=2.7")
        .extends("CMakeMake")
        .shell_parameter("libint_compiler_configopts", "text", "", "Options for the configure of its compiler")
        .parameter("with_fortran", "bool", false, "Build the Fortran module")
        .shell_parameter("runtest", "text|bool", "check", "The target that tests")
        .step("configure", configure_libint)
        .step("module", libint_module)
        .step("sanitycheck", sanity_check_libint);

    plugin.easyblock("flook", "Lua for Fortran programs")
        .extends("ConfigureMake")
        .parameter("maxparallel", "integer", 1, "Its makefiles work with one job only")
        .skip("configure")
        .step("build", build_flook)
        .step("install", install_flook)
        .step("sanitycheck", [](Step& step) {
            expect_files(step, "", "include/flook.mod lib/libflook.a lib/libflookall.a lib/pkgconfig/flook.pc");
        });

    plugin.easyblock("OpenBabel", "The converter of chemical file formats, with its Python bindings")
        .versions(">=3")
        .extends("CMakeMake")
        .parameter("with_python_bindings", "bool", true, "Build the bindings, if Python is a dependency")
        .step("configure", configure_openbabel)
        .step("module", openbabel_module)
        .step("sanitycheck", sanity_check_openbabel);
}
