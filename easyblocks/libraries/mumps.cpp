#include "libraries.hpp"

#include <algorithm>

using namespace blocksmith;
using namespace blocksmith::libraries;

namespace {

/// A library that reorders the matrix. MUMPS has make variables I`variable` and L`variable` for each.
struct Ordering {
    const char* variable;
    const char* software;
    bool needs_mpi;
    const char* definition;
    const char* libraries;
};

/// For each variable, the first that the build can use.
constexpr Ordering orderings[] = {
    {"SCOTCH", "SCOTCH", true, "-Dptscotch", "-lptesmumps -lptscotch -lptscotcherr -lesmumps -lscotch -lscotcherr"},
    {"SCOTCH", "SCOTCH", false, "-Dscotch", "-lesmumps -lscotch -lscotcherr"},
    {"METIS", "ParMETIS", true, "-Dparmetis", "-lparmetis -lmetis"},
    {"METIS", "METIS", false, "-Dmetis", "-lmetis"},
};

bool is_parallel(Context& context) {
    return context.toolchain().options.usempi;
}

bool is_intel(Context& context) {
    return context.toolchain().families.compiler == "Intel";
}

void check(Step& step) {
    step.parent();
    const ToolchainFamilies& families = step.toolchain().families;
    if (families.compiler != "GCC" && !is_intel(step))
        step.error("unknown-compiler", "MUMPS can be built only with GCC or Intel's compilers", "toolchain");
    if ((is_parallel(step) ? families.scalapack : families.lapack).empty()) {
        step.error("missing-blas",
                   is_parallel(step) ? "with usempi, MUMPS needs a toolchain with ScaLAPACK"
                                     : "MUMPS needs a toolchain with BLAS and LAPACK",
                   "toolchain");
    }
    if (!is_parallel(step) && step.dependency("ParMETIS"))
        step.error("conflicting-parameters", "ParMETIS needs the toolchain option usempi", "dependencies");
}

void configure(Step& step) {
    const std::string name =
        join({"Make.inc/Makefile", is_intel(step) ? "INTEL" : "debian", is_parallel(step) ? "PAR" : "SEQ"}, ".");
    step.copy(name, "Makefile.inc").because("make's command line replaces its compilers and libraries");
}

void add_orderings(Context& context, Options& options) {
    Strings definitions{"-Dpord"};
    for (const std::string variable : {"SCOTCH", "METIS"}) {
        std::string headers, libraries, why = variable + " is not a dependency";
        for (const Ordering& ordering : orderings) {
            if (ordering.variable != variable || (ordering.needs_mpi && !is_parallel(context))) continue;
            const auto dependency = context.dependency(ordering.software);
            if (!dependency) continue;
            definitions.emplace_back(ordering.definition);
            headers = "-I" + shell_quote(dependency->root + "/include");
            libraries = join_words({"-L" + shell_quote(dependency->root + "/lib"), ordering.libraries});
            why = dependency->name + " is a dependency";
            break;
        }
        options.set("I" + variable, headers, why).set("L" + variable, libraries, why);
    }
    options.set("ORDERINGSF", join_words(definitions), "its own PORD, and those that it depends on");
}

void add_toolchain(Context& context, Options& options) {
    const auto add = [&](const std::string& name, const Strings& words, const char* why) {
        options.add(name + "=\"" + join_words(words) + "\"", why);
    };
    const bool parallel = is_parallel(context), intel = is_intel(context);
    const char* compiler = parallel ? "the toolchain option usempi is set" : "the toolchain option usempi is not set";
    add("CC", {parallel ? "$MPICC" : "$CC"}, compiler);
    for (const char* name : {"FC", "FL"}) add(name, {parallel ? "$MPIF90" : "$F90"}, compiler);
    add("LIBBLAS", {"$LIBBLAS"}, "the toolchain's BLAS");
    add("LAPACK", {"$LIBLAPACK"}, "the toolchain's LAPACK");
    if (parallel) add("SCALAP", {"$LIBSCALAPACK"}, "the toolchain's ScaLAPACK");
    add("LIBOTHERS", {"$LIBS"}, "the toolchain's other libraries");

    // The examples have their main function in C.
    const std::string no_main = intel ? "-nofor-main" : "";
    // Patches that add shared libraries link them with OPTL alone.
    const std::string without_mpi = parallel ? "" : R"($LIBLAPACK -L\$(topdir)/libseq -lmpiseq)";
    add("OPTC", {"$CFLAGS"}, "the toolchain's flags");
    add("OPTF", {"$FFLAGS -DALLOW_NON_INIT", intel ? "-Dintel_" : "", no_main}, "the toolchain's flags");
    add("OPTL", {"$FFLAGS $LDFLAGS", no_main, without_mpi}, "the toolchain's flags, with those for OpenMP");
}

void build(Step& step) {
    Options options(step, "buildopts");
    const Strings given = split_command(step.text("buildopts"));
    const auto is_target = [](const std::string& word) { return !starts_with(word, "-") && !contains(word, "="); };
    if (!step.flag("build_cmd_targets") && std::none_of(given.begin(), given.end(), is_target))
        options.add("all", "by default it builds only for real numbers in double precision");
    add_orderings(step, options);
    add_toolchain(step, options);
    step.parent({{"buildopts", options.text()}});
}

void install(Step& step) {
    for (const char* folder : {"include", "lib", "doc"}) step.copy(folder, join_path(step.install_dir(), folder));
    if (is_parallel(step)) return;
    step.copy("libseq/libmpiseq.a", join_path(step.install_dir(), "lib/libmpiseq.a"))
        .because("programs link it in place of MPI");
}

void sanity_check(Step& step) {
    const char* arithmetics = "s d c z";
    expect_each(step, "include/", arithmetics, "mumps_c.h");
    expect_each(step, "include/", arithmetics, "mumps_struc.h");
    expect_each(step, "include/", "mumps_compat.h mumps_c_types.h");
    expect_each(step, "lib/lib", arithmetics, "mumps.a");
    expect_each(step, "lib/lib", is_parallel(step) ? "mumps_common pord" : "mumps_common pord mpiseq", ".a");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("MUMPS", "The sparse direct solver, with MPI if the toolchain option usempi is set")
        .versions(">=5.4")
        .extends("ConfigureMake")
        .step("check", check)
        .step("configure", configure)
        .step("build", build)
        .step("install", install)
        .step("sanitycheck", sanity_check);
}
