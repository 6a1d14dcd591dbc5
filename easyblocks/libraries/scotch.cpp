#include "libraries.hpp"

#include <blocksmith/mpi.hpp>
#include <blocksmith/paths.hpp>

using namespace blocksmith;
using namespace blocksmith::libraries;

namespace {

Decision definitions(Context& context) {
    Strings names{"COMMON_FILE_COMPRESS_GZ", "COMMON_PTHREAD", "COMMON_RANDOM_FIXED_SEED", "SCOTCH_RENAME",
                  "restrict=__restrict"};
    Strings reasons{"it reads gzip files and gives the same result each time"};
    // Not for all compilers: scotch.h then needs <stdint.h> before it, which programs cannot be relied on to include.
    if (context.toolchain().families.compiler == "Intel") {
        names.emplace_back("IDXSIZE64");
        reasons.emplace_back("with Intel's compilers, recipes expect a SCOTCH_Idx of 64 bits");
    }
    if (context.toolchain().options.i8) {
        names.emplace_back("INTSIZE64");
        reasons.emplace_back("the toolchain option i8 is set");
    }
    if (context.flag("threadedmpi")) {
        names.emplace_back("SCOTCH_PTHREAD");
        reasons.emplace_back("threadedmpi is set");
    }
    return {"-D" + join(names, " -D"), join(reasons, "; ")};
}

std::string make_options(Context& context, const char* parameter) {
    Options options(context, parameter);
    options.add(R"(CCS="$CC")", "the toolchain's compiler");
    for (const char* option : {R"(CCP="$MPICC")", R"(CCD="$MPICC")"}) options.add(option, "PT-Scotch needs MPI");
    options.add("CFLAGS=\"$CFLAGS -fPIC " + context.decide("definitions").as_text() + "\"",
                "the toolchain's flags; the static libraries go into shared ones");
    options.add(R"(LDFLAGS="$LDFLAGS -lz -lm -lrt -pthread")", "the dependency's zlib comes before the system's");
    return options.text();
}

void configure(Step& step) {
    step.change_directory(join_path(step.start_dir(), "src"));
    step.copy("Make.inc/Makefile.inc.x86-64_pc_linux2", "Makefile.inc")
        .because("with other compilers and flags, it suits Linux on any processor");
}

// One job, since the makefiles' targets call each other in the same folders.
void build(Step& step) {
    const std::string options = make_options(step, "buildopts");
    for (const std::string target : {"scotch", "ptscotch", "esmumps", "ptesmumps"})
        step.run(join_words({step.text("prebuildopts"), "make", target, options})).id("build " + target);
}

void test(Step& step) {
    constexpr int ranks_of_ptcheck = 4;
    const Value target = step.parameter("runtest");
    if (!target.truthy()) return;
    const std::string targets = target.is_text() ? target.as_text() : "check";
    Action& action = step.test(step.name(), "plain",
                               join_words({step.text("pretestopts"), "make", targets, make_options(step, "testopts")}));
    if (contains(targets, "ptcheck")) with_mpi_ranks(step, action, ranks_of_ptcheck);
}

void install(Step& step) {
    const auto installed = [&](const std::string& path) { return join_path(step.install_dir(), path); };
    for (const char* folder : {"bin", "include", "lib", "man"})
        step.copy(join_path(step.start_dir(), folder), installed(folder));
    for (const char* header : {"include/metis.h", "include/parmetis.h"})
        step.remove(installed(header)).because("it would hide the header of the real METIS");
    Strings archives = step.glob(step.start_dir(), "lib/*.a").value;
    for (std::string& archive : archives) archive = base_name(archive);
    step.write(installed("lib/libscotch_group.a"), "GROUP (" + join(archives, " ") + ")\n")
        .because("-lscotch_group links all of them, in whatever order they need");
}

void sanity_check(Step& step) {
    expect_each(step, "bin/", "acpl amk_grf atst gcv gmap gmk_m2 gord gpart gtst mcv mord dgmap dgord dgpart dgtst");
    expect_each(step, "include/", "scotch scotchf ptscotch ptscotchf esmumps", ".h");
    for (const char* prefix : {"lib/lib", "lib/libpt"})
        expect_each(step, prefix, "scotch scotcherr scotcherrexit esmumps", ".a");
    step.expect_file({"lib/libscotch_group.a"});
    step.run("acpl -V 2>&1 | grep -wF " + shell_quote("version " + step.version()))
        .because("the address of one release has served another");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("SCOTCH", "Scotch and PT-Scotch as static libraries, with their interface for MUMPS")
        .versions(">=6.1")
        .parameter("threadedmpi", "bool", false, "Let it use threads; version 6 then needs MPI_THREAD_MULTIPLE")
        .decision("definitions", definitions)
        .step("check", require_mpi)
        .step("configure", configure)
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("sanitycheck", sanity_check);
}
