#include <blocksmith/mpi.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

struct Filter {
    const char* software;
    const char* option;
    const char* library;
};

constexpr Filter filters[] = {{"Szip", "--with-szlib", "-lsz"}, {"zlib", "--with-zlib", "-lz"}};
constexpr int test_ranks = 3;

bool is_parallel(Context& context) {
    const Toolchain& toolchain = context.toolchain();
    return toolchain.options.usempi && !toolchain.families.mpi.empty();
}

void add_fortran_compiler(Context& context, Options& options) {
    const std::string compiler = context.variable("F90").value;
    if (!compiler.empty()) options.set("FC", compiler, "the toolchain's compiler for Fortran 90");
}

void configure(Step& step) {
    Options options(step, "configopts");
    for (const Filter& filter : filters) {
        if (const auto dependency = step.dependency(filter.software))
            options.set(filter.option, dependency->root, dependency->name + " is a dependency");
    }
    for (const char* option : {"--with-pic", "--enable-shared"}) options.add(option, "other libraries link to it");
    for (const char* option : {"--enable-cxx", "--enable-fortran"})
        options.add(option, "one module serves all languages");
    for (const char* option : {"--with-pthread", "--enable-threadsafe"})
        options.add(option, "threads may call the C library");
    options.add("--enable-unsupported", "HDF5 does not test threads or MPI together with C++ and Fortran");
    add_fortran_compiler(step, options);
    if (is_parallel(step)) {
        options.add("--enable-parallel", "the toolchain option usempi is set");
        step.set_variable("RUNPARALLEL", "mpirun -np $${NPROCS:=" + std::to_string(test_ranks) + "}")
            .because("how its tests start");
    } else {
        options.add("--disable-parallel", "the toolchain option usempi is not set");
    }
    step.parent({{"configopts", options.text()}});
}

void build(Step& step) {
    Options options(step, "buildopts");
    const std::string mpi = is_parallel(step) ? step.toolchain().families.mpi : "";
    if (mpi == "OpenMPI") {
        options.add(R"(CXXFLAGS="$CXXFLAGS -DOMPI_SKIP_MPICXX")", "the C++ library must not need MPI's C++ bindings");
    } else if (mpi == "IntelMPI" || contains(mpi, "PICH")) {
        options.add(R"(CXXFLAGS="$CXXFLAGS -DMPICH_IGNORE_CXX_SEEK")", "MPI's C++ bindings clash with stdio.h");
    }
    add_fortran_compiler(step, options);
    step.parent({{"buildopts", options.text()}});
}

void test(Step& step) {
    step.parent();
    for (Action& action : step.actions()) {
        if (action.is(ActionKind::test) && is_parallel(step)) with_mpi_ranks(step, action, test_ranks);
    }
}

void install(Step& step) {
    step.parent();
    const auto escaped = [&](const char* folder) { return replace_all(step.install_dir(), " ", "\\ ") + folder; };
    Strings libraries{"-L" + escaped("/lib"), "-lhdf5"};
    for (const Filter& filter : filters) {
        if (step.dependency(filter.software)) libraries.emplace_back(filter.library);
    }
    step.write(join_path(step.install_dir(), "lib/pkgconfig/hdf5.pc"),
               "Name: HDF5\nDescription: The HDF5 library\nVersion: " + step.version() + "\nCflags: -I" +
                   escaped("/include") + "\nLibs: " + join_words(libraries) + "\n")
        .because("only HDF5's CMake build writes one");
}

void module(Step& step) {
    step.parent();
    step.module_variable("HDF5_DIR", step.install_dir()).because("h5py and others look for HDF5 there");
}

void sanitycheck(Step& step) {
    const char* tools =
        "h5c++ h5copy h5debug h5diff h5dump h5import h5jam h5ls h5mkgrp h5perf_serial h5redeploy "
        "h5repack h5repart h5stat h5unjam";
    for (const std::string& name :
         split_words(join_words({tools, is_parallel(step) ? "h5pcc h5perf h5pfc ph5diff" : "h5cc h5fc"})))
        step.expect_file({"bin/" + name});
    for (const std::string part : {"", "_cpp", "_fortran", "_hl", "_hl_cpp"})
        step.expect_file({"lib/libhdf5" + part + ".so"});
    step.expect_file({"lib/libhdf5hl_fortran.so", "lib/libhdf5_hl_fortran.so"});
    step.expect_directory({"include"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("HDF5", "HDF5 for C, C++ and Fortran, with MPI if the toolchain option usempi is set")
        .versions("<2")
        .extends("ConfigureMake")
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
