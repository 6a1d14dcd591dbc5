#include <blocksmith/modules.hpp>
#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

// What PETSc and SLEPc share, which is their build system.

/// Where its files are, under the prefix. With sourceinstall, what was built has a directory in the source tree.
struct Places {
    std::string top, built, arch;
};

Places places_for(Context& context, const std::string& arch) {
    if (!context.flag("sourceinstall")) return {};
    const std::string top = to_lower(context.name()) + "-" + context.version() + "/";
    return {top, arch.empty() ? top : top + arch + "/", arch};
}

std::string root_for(Context& context, const Places& places) {
    return places.top.empty() ? context.install_dir()
                              : join_path(context.install_dir(), places.top.substr(0, places.top.size() - 1));
}

void check_place(Step& step) {
    step.parent();
    if (step.flag("sourceinstall")) require_building_in_place(step);
}

void add_package(Options& options, const Dependency& dependency) {
    const std::string option = "--with-" + to_lower(dependency.name), why = dependency.name + " is a dependency";
    if (contains(Strings{"0", "no"}, options.value(option))) return;
    options.set(option, "1", why).set(option + "-dir", dependency.root, why);
}

void run_configure(Step& step, const Options& options) {
    step.parent({{"configopts", options.text()}, {"configure_without_installdir", step.flag("sourceinstall")}});
}

// Its top makefile is serial, and starts a make with MAKE_NP jobs.
void build(Step& step) {
    step.run(join_words({step.text("prebuildopts"), step.text("build_cmd"), join_words(step.texts("build_cmd_targets")),
                         step.text("buildopts"), "MAKE_NP=" + std::to_string(step.parallel())}))
        .id("build")
        .jobs(step.parallel());
}

void run_tests(Step& step, int jobs) {
    constexpr int usual_ranks = 2;
    const Value target = step.parameter("runtest");
    if (!target.truthy()) return;
    const std::string command =
        join_words({step.text("pretestopts"), "make", jobs > 1 ? "-j " + std::to_string(jobs) : "",
                    target.is_text() ? target.as_text() : "test", step.text("testopts")});
    with_mpi_ranks(step, step.test(step.name(), "plain", command).id("test"), std::max(jobs, usual_ranks));
}

void add_search_paths(Step& step, const Places& places) {
    step.parent();
    if (places.top.empty()) return;
    for (const char* variable : {"LD_LIBRARY_PATH", "LIBRARY_PATH"}) step.module_path(variable, places.built + "lib");
    add_header_folder(step, places.top + "include", "sourceinstall");
    if (places.built != places.top) add_header_folder(step, places.built + "include", "sourceinstall");
}

// PETSc

constexpr const char* without_cxx_bindings = "-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX";

Places petsc_places(Context& context) {
    const char* usual = context.toolchain().options.debug ? "arch-linux-c-debug" : "arch-linux-c-opt";
    return places_for(context, context.flag("petsc_arch") ? context.text("petsc_arch") : usual);
}

bool has_python(Context& context) {
    return is_listed_in(context, "dependencies", "Python");
}

/// Whether its configure downloads packages, which it installs into the prefix at once.
bool installs_early(Context& context) {
    return !context.flag("sourceinstall") && (context.flag("download_deps") || context.flag("download_deps_static") ||
                                              context.flag("download_deps_shared"));
}

std::string kept_downloads(Context& context) {
    return join_path(context.build_dir(), "downloaded-packages");
}

void check_petsc(Step& step) {
    check_place(step);
    require_lapack(step);
}

void add_downloads(Step& step, Options& options) {
    for (const std::string kind : {"", "_static", "_shared"}) {
        const std::string parameter = "download_deps" + kind;
        for (const std::string& name : step.texts(parameter)) {
            const std::string option = "--download-" + name;
            options.set(option, "1", parameter);
            if (!kind.empty()) options.set(option + "-shared", kind == "_shared" ? "1" : "0", parameter);
            step.warning("downloads-during-build", "PETSc's configure downloads " + name, parameter);
        }
    }
}

void add_compilers(Step& step, Options& options) {
    const ToolchainOptions& toolchain = step.toolchain().options;
    for (const char* option : {R"(--with-cc="$CC")", R"(--with-cxx="$CXX")", R"(--with-fc="$F90")"})
        options.add(option, "the toolchain's compilers");
    options.add("--with-c++-support", "programs in C++ use it too");
    options.add(R"(--COPTFLAGS="$CFLAGS")", "the toolchain's flags");
    options.add(std::string("--CXXOPTFLAGS=\"$CXXFLAGS ") + without_cxx_bindings + "\"",
                "the toolchain's flags; it does not link MPI's C++ library");
    options.add(R"(--FOPTFLAGS="$F90FLAGS")", "the toolchain's flags");
    if (!compiler_is(step, "GCC")) options.add("--with-gnu-compilers=0", "the compilers are not GCC");
    if (toolchain.usempi) options.add("--with-mpi=1", whether_option("usempi", true));
    options.set("--with-shared-libraries", step.flag("shared_libs") ? "1" : "0", "shared_libs");
    options.set("--with-debugging", toolchain.debug ? "1" : "0", whether_option("debug", toolchain.debug));
    options.set("--with-pic", toolchain.pic ? "1" : "0", whether_option("pic", toolchain.pic));
    for (const char* option : {"--with-x=0", "--with-windows-graphics=0"})
        options.add(option, "compute nodes have no display");
}

std::string listed(const Strings& items) {
    return "[" + join(items, ",") + "]";
}

void add_toolchain_libraries(Step& step, Options& options) {
    const auto files = [&](const std::string& role) {
        const std::string names = toolchain_variable(step, role + "_STATIC_LIBS");
        return names.empty() ? "" : listed({join_path(toolchain_variable(step, role + "_LIB_DIR"), names)});
    };
    for (const std::string role : {"FFTW", "SCALAPACK"}) {
        const std::string option = "--with-" + to_lower(role), why = "the toolchain has it";
        if (files(role).empty() || contains(Strings{"0", "no"}, options.value(option))) continue;
        options.set(option, "1", why).set(option + "-lib", files(role), why);
        if (const std::string headers = toolchain_variable(step, role + "_INC_DIR"); !headers.empty())
            options.set(option + "-include", headers, why);
    }
    options.set("--with-blas-lapack-lib", files("BLAS_LAPACK"), "the toolchain's BLAS and LAPACK");
}

/// For a package whose libraries PETSc would not find by itself.
void add_by_files(Options& options, const std::string& option, const Dependency& dependency, const Strings& headers,
                  std::string_view names, const char* suffix) {
    Strings files;
    for (const std::string& name : split_words(names))
        files.push_back(join({dependency.root, "/lib/lib", name, suffix}, ""));
    const std::string why = dependency.name + " is a dependency";
    options.set(option, "1", why)
        .set(option + "-include", listed(headers), why)
        .set(option + "-lib", listed(files), why);
}

void add_dependencies(Step& step, Options& options) {
    const Strings special =
        split_words("BLACS BLAS CMake FFTW LAPACK numpy mpi4py papi ScaLAPACK SciPy-bundle SCOTCH SuiteSparse");
    for (const Dependency& dependency : listed_in(step, "dependencies")) {
        if (!contains(special, dependency.name)) add_package(options, dependency);
    }
    if (const auto scotch = step.dependency("SCOTCH"); scotch && version_in(scotch->version, ">=7")) {
        add_by_files(options, "--with-ptscotch", *scotch, {scotch->root + "/include"},
                     "ptesmumps ptscotchparmetisv3 ptscotch ptscotcherr esmumps scotch scotcherr", ".a");
    }
    if (const auto sparse = step.dependency("SuiteSparse")) {
        Strings headers{sparse->root + "/include"};
        if (step.is_directory(headers[0] + "/suitesparse").value_or(false))
            headers.push_back(headers[0] + "/suitesparse");
        const std::string exact = version_in(sparse->version, ">=6") ? "spex" : "sliplu";
        add_by_files(options, "--with-suitesparse", *sparse, headers,
                     "umfpack klu spqr cholmod btf ccolamd colamd cxsparse ldl rbio " + exact + " camd amd", ".so");
    }
    if (step.flag("with_papi")) {
        options.add("--with-papi=1", "with_papi");
        options.set("--with-papi-include", step.text("papi_inc"), "papi_inc");
        options.set("--with-papi-lib", step.text("papi_lib"), "papi_lib");
    }
}

void add_python(Step& step, Options& options) {
    const auto imports = [&](const std::string& package) {
        const Answer<std::string> printed = step.output_of("python -c 'import " + package + "; print(1)'");
        return printed.known ? !printed.value.empty() : step.dependency(package) || step.dependency("SciPy-bundle");
    };
    if (imports("numpy")) options.add("--with-numpy=1", "Python has it");
    if (step.flag("shared_libs") && !options.recipe_has("--with-mpi4py") && imports("mpi4py"))
        options.add("--with-mpi4py=1", "Python has it");
}

void configure_petsc(Step& step) {
    Options options(step, "configopts");
    add_downloads(step, options);
    add_compilers(step, options);
    add_toolchain_libraries(step, options);
    add_dependencies(step, options);
    if (has_python(step)) add_python(step, options);
    step.set_variable("PETSC_DIR", step.start_dir());
    if (step.flag("sourceinstall")) step.set_variable("PETSC_ARCH", petsc_places(step).arch);
    if (installs_early(step)) step.empty_install_dir().because("configure installs what it downloads");
    run_configure(step, options);
}

void build_petsc(Step& step) {
    build(step);
    if (installs_early(step))
        step.copy(step.install_dir(), kept_downloads(step))
            .keep_symlinks()
            .because("install begins with an empty prefix");
}

void install_petsc(Step& step) {
    if (installs_early(step)) step.copy(kept_downloads(step), step.install_dir()).keep_symlinks();
    if (!step.flag("sourceinstall")) step.parent();
    step.edit(join_path(step.install_dir(), petsc_places(step).built + "lib/petsc/conf/petscvariables"),
              std::string("(?m)^((?:CXX_FLAGS|CXX_LINKER_FLAGS|CONFIGURE_OPTIONS) = .*)") + without_cxx_bindings, "\\1")
        .may_fail()
        .because("programs that are built with PETSc's flags may use MPI's C++ library");
}

void petsc_module(Step& step) {
    const Places places = petsc_places(step);
    add_search_paths(step, places);
    step.module_path("PATH", places.top + "lib/petsc/bin");
    if (has_python(step)) step.module_path("PYTHONPATH", places.top + "lib/petsc/bin");
    step.module_variable("PETSC_DIR", root_for(step, places));
    if (!places.arch.empty()) step.module_variable("PETSC_ARCH", places.arch);
}

void sanity_check_petsc(Step& step) {
    const Places places = petsc_places(step);
    step.expect_file({places.top + "lib/petsc/bin/petscmpiexec"});
    expect_files(step, places.built + "lib/", "petsc/conf/petscvariables");
    expect_files(step, places.built + "lib/libpetsc", step.flag("shared_libs") ? ".so" : ".a");
    step.expect_directory({places.built + "include"});
    if (has_python(step)) step.run("python -m PetscBinaryIO --help");
}

// SLEPc

Places slepc_places(Context& context) {
    const std::string of_petsc = context.variable("PETSC_ARCH").value_or("");
    return places_for(context, of_petsc.empty() ? context.text("petsc_arch") : of_petsc);
}

void check_slepc(Step& step) {
    check_place(step);
    require_dependency(step, "PETSc");
}

void configure_slepc(Step& step) {
    Options options(step, "configopts");
    for (const Dependency& dependency : listed_in(step, "dependencies")) {
        if (dependency.name != "PETSc" && dependency.name != "Python") add_package(options, dependency);
    }
    step.set_variable("SLEPC_DIR", step.start_dir());
    run_configure(step, options);
}

void install_slepc(Step& step) {
    if (!step.flag("sourceinstall")) step.parent();
}

void slepc_module(Step& step) {
    const Places places = slepc_places(step);
    add_search_paths(step, places);
    step.module_variable("SLEPC_DIR", root_for(step, places));
}

void sanity_check_slepc(Step& step) {
    const std::string built = slepc_places(step).built;
    step.expect_file({built + "lib/libslepc.so"});
    for (const char* directory : {"include", "lib/slepc/conf"}) step.expect_directory({built + directory});
}

Easyblock& declare(Plugin& plugin, const char* name, const char* summary) {
    return plugin.easyblock(name, summary)
        .versions(">=3.17")
        .extends("ConfigureMake")
        .parameter("sourceinstall", "bool", false, "Install the source tree, with what is built in it")
        .parameter("petsc_arch", "text", "", "With sourceinstall, the directory of what is built")
        .shell_parameter("runtest", "text|bool", "test", "The target that tests");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    declare(plugin, "PETSc", "The toolkit of solvers, with the toolchain's libraries and each dependency")
        .parameter("shared_libs", "bool|integer", false, "Build the shared library in place of the static one")
        .parameter("test_parallel", "integer", {}, "How many tests run at once; by default one for each job")
        .parameter("with_papi", "bool", false, "Count with PAPI")
        .parameter("papi_inc", "text", "/usr/include", "The directory of papi.h")
        .parameter("papi_lib", "text", "/usr/lib64/libpapi.so", "PAPI's library")
        .parameter("download_deps", "texts", List{}, "Packages that its configure downloads and builds")
        .parameter("download_deps_static", "texts", List{}, "The same, as static libraries")
        .parameter("download_deps_shared", "texts", List{}, "The same, as shared libraries")
        .step("check", check_petsc)
        .step("configure", configure_petsc)
        .step("build", build_petsc)
        .step("test",
              [](Step& step) {
                  run_tests(step, static_cast<int>(step.parameter("test_parallel").integer_or(step.parallel())));
              })
        .step("install", install_petsc)
        .step("module", petsc_module)
        .step("sanitycheck", sanity_check_petsc);

    declare(plugin, "SLEPc", "The eigensolvers on top of PETSc")
        .step("check", check_slepc)
        .step("configure", configure_slepc)
        .step("build", build)
        .step("test", [](Step& step) { run_tests(step, 1); })
        .step("install", install_slepc)
        .step("module", slepc_module)
        .step("sanitycheck", sanity_check_slepc);
}
