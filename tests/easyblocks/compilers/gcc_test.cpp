#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

const std::string libraries = "'gcc.tar.gz', 'gmp-6.tar.gz', 'mpfr-4.tar.gz', 'mpc-1.tar.gz'";
const std::string nvptx =
    "withnvptx = true\nsources = [" + libraries + ", 'newlib-4.tar.gz', 'nvptx-tools-1.tar.gz']\n";

Value gcc_plan(const std::string& version, const std::string& rest, const std::string& host = "zen2") {
    const std::string sources = contains(rest, "sources =") ? "" : "sources = [" + libraries + "]\n";
    return plan_of("name = 'GCCcore'\neasyblock = 'EB_GCC'\nversion = '" + version + "'\n" + sources + rest, host);
}

// A stand-in for the sources of GCC and its libraries. It logs what is run, and installs the system's gcc as its own.
constexpr std::string_view stand_in_configure = R"sh(#!/bin/bash
echo "${PWD##*/}: $*" >> "$HOME/log"
for option; do [[ $option != --prefix=* ]] || prefix=${option#*=}; done
printf 'all bootstrap:\n\ninstall:\n\t%s/install %s\n' "${0%/*}" "$prefix" > Makefile
)sh";
constexpr std::string_view stand_in_install = R"sh(#!/bin/bash
mkdir -p "$1" && cd "$1" && own=gcc/$(/usr/bin/gcc -dumpmachine)/12.3.0
mkdir -p bin include lib64 libexec/$own lib/$own/include-fixed
ln -sf /usr/bin/gcc bin/
touch bin/{cpp,gcov} include/a.h lib64/libgcc_s.so lib64/lib{gomp,asan}.{a,so} libexec/$own/{cc1,collect2}
touch lib/$own/include-fixed/{limits,stale}.h
)sh";

}  // namespace

TEST_CASE("GCC bootstraps with its libraries in its tree") {
    const Value plan = gcc_plan("12.3.0", "languages = ['c', 'fortran']\nconfigopts = '--disable-nls'");
    CHECK_THAT(commands_in(plan, "configure"), has("../configure --prefix=/p/software/GCCcore/12.3.0 ") &&
                                                   has(" --enable-languages=c,fortran --enable-lto ") &&
                                                   has(" --enable-bootstrap --disable-nls"));
    CHECK(commands_in(plan, "build") == "make -j 4 bootstrap");
    CHECK_THAT(fields_in(plan, "copy", "to"), has("gz>/gmp\n") && has("gz>/mpfr\n") && has("gz>/mpc"));
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("bin/gfortran") && !has("g++"));
    CHECK_THAT(plan["modulefile"].as_text(), !has("CPATH") && has("LIBRARY_PATH"));

    CHECK(commands_in(gcc_plan("12.3.0", "profiled = true"), "build") == "make -j 4 profiledbootstrap");
    const Value quick = gcc_plan("12.3.0", "bootstrap = false");
    CHECK(commands_in(quick, "build") == "make -j 4");
    CHECK_THAT(commands_in(quick, "configure"), has("--disable-bootstrap"));
}

TEST_CASE("GCC takes a library from a dependency or else warns of the system's") {
    const Value plan = gcc_plan("12.3.0", "sources = ['gcc.tar.gz', 'mpc-1.tar.gz']\ndependencies = ['GMP/6']");
    CHECK_THAT(commands_in(plan, "configure"), has("--with-gmp=/p/software/GMP/6"));
    CHECK(decision_on(plan, "MPC")["value"] == "source");
    CHECK(decision_on(plan, "MPFR")["value"] == "system");
    CHECK(contains(findings_in(plan), "warning library-from-system"));
}

TEST_CASE("GCC refuses before the build what cannot work") {
    const auto refuses = [](const std::string& lines, const std::string& id, const std::string& host = "zen2") {
        return contains(findings_in(gcc_plan("14.3.0", lines, host)), "error " + id);
    };
    CHECK(refuses("withisl = true", "missing-source"));
    CHECK(refuses("withnvptx = true", "missing-source"));
    CHECK(refuses("withamdgcn = true", "missing-source"));
    CHECK(refuses("profiled = true\nbootstrap = false", "conflicting-parameters"));
    CHECK(refuses("configopts = ['a', 'b']", "invalid-parameter"));
    CHECK(refuses("multilib = true", "unsupported-architecture", "neoverse-v1"));
    CHECK(refuses("use_gold_linker = true\nbuilddependencies = ['binutils/2.44']", "missing-linker"));
    CHECK_FALSE(refuses("use_gold_linker = true\nbuilddependencies = ['binutils/2.42']", "missing-linker"));
}

TEST_CASE("GCC offloads to the oldest GPU that it must serve") {
    const auto target = [](const std::string& version, const std::string& host, const std::string& more = "") {
        return decision_on(gcc_plan(version, nvptx + more, host), "nvptx_architecture")["value"];
    };
    CHECK(target("12.3.0", "zen4-h100") == "default");
    CHECK(target("13.3.0", "zen2") == "default");
    CHECK(target("13.3.0", "broadwell-k80") == "sm_35");
    CHECK(target("13.3.0", "zen4-h100") == "sm_80");
    CHECK(target("15.2.0", "zen4-h100") == "sm_89");
    CHECK(target("15.2.0", "zen2", "cuda_compute_capabilities = ['10.0', '7.2', '9.0a']") == "sm_70");

    const Strings commands = split(commands_in(gcc_plan("13.3.0", nvptx, "zen4-h100"), "configure"), '\n');
    REQUIRE(commands.size() == 3);
    CHECK_THAT(commands[0], has("--without-cuda-driver --enable-offload-targets=nvptx-none "));
    CHECK_THAT(commands[2], has("--with-arch=sm_80") && has("--target=nvptx-none"));
}

TEST_CASE("GCC takes LLVM's tools for AMD GPUs") {
    const Value plan = gcc_plan(
        "13.3.0",
        "withamdgcn = true\nsources = [" + libraries + ", 'newlib-4.tar.gz', 'llvm-13.tar.xz', 'lld-13.tar.xz']",
        "neoverse-v1");
    CHECK_THAT(commands_in(plan, "configure"),
               has("-DLLVM_TARGETS_TO_BUILD='AArch64;AMDGPU'") && has("--target=amdgcn-amdhsa"));
    CHECK(commands_in(plan, "install") == "make install\nmake install");
    CHECK_THAT(fields_in(plan, "copy", "to"), has("/p/software/GCCcore/13.3.0/amdgcn-amdhsa/bin/ld"));
}

TEST_CASE("a stand-in for GCC with ISL is built in three stages") {
    const Site site;
    for (const char* name : {"gcc-12.3.0", "gmp-6", "mpfr-4", "mpc-1", "isl-0"}) {
        site.archive(
            name, {{"configure", stand_in_configure}, {"install", stand_in_install}, {"config.guess", "echo a-b-c"}});
    }
    site.succeed({"install", "--optarch=GENERIC", site.recipe("GCCcore/12.3.0", R"(
easyblock = 'GCC'
sources = ['gcc-12.3.0.tar.gz', 'gmp-6.tar.gz', 'mpfr-4.tar.gz', 'mpc-1.tar.gz', 'isl-0.tar.gz']
languages = ['c']
withisl = true
withlto = false
rename_include_fixed = true)")});
    const Strings log = split(trim(read_file(site.path("home/log"))), '\n');
    REQUIRE(log.size() == 4);
    CHECK_THAT(log[0], has("stage1_obj: --build=a-b-c --host=a-b-c") && has("/stage1 ") && has("--disable-bootstrap"));
    CHECK_THAT(log[1], has("gmp: ") && has("--enable-fat"));
    CHECK_THAT(log[2], has("isl: ") && has("--without-gcc-arch"));
    CHECK_THAT(log[3], has("stage3_obj: --prefix=" + site.installed("GCCcore/12.3.0")) &&
                           has("--enable-bootstrap --with-isl="));
    CHECK(
        site.shell(
                "module load GCCcore; cd $EBROOTGCCCORE; ls bin lib/gcc/*/*/include-fixed | xargs | sed 's|lib/.*:||'")
            .output == "bin: cc cpp gcc gcov  limits.h\n");
}

TEST_CASE("any --optarch keeps GCC's own libraries from being tuned for the build node") {
    const Site site;
    const std::string recipe =
        site.recipe("GCC/12.3.0", "sources = ['gcc-12.3.0.tar.gz', 'gmp-6.tar.gz', 'isl-0.tar.gz']\nwithisl = true");
    for (const char* option : {"--optarch=GCC:GENERIC;Intel:xHost", "--optarch=march=x86-64-v3"})
        CHECK_THAT(commands_in(site.explain(recipe, {option}), "build"),
                   has("--enable-fat") && has("--without-gcc-arch"));
    CHECK_THAT(commands_in(site.explain(recipe), "build"), !has("--without-gcc-arch"));
}
