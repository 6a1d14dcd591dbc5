#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("Boost is installed with the libraries that bootstrap chose and gets plain names") {
    const Site site;
    const std::string stand_in = site.archive(
        "boost", {{"bootstrap.sh", "#!/bin/sh\necho 'libraries =  --without-python ;' > project-config.jam\n"},
                  {"b2", R"sh(#!/bin/sh
prefix=${1#--prefix=}
case $* in *" install") mkdir -p "$prefix/lib" "$prefix/include/boost" ;; *) exit ;; esac
echo "$@" > "$prefix/include/boost/arguments"
echo threads > "$prefix/lib/libboost_thread-mt-x64.so"
)sh"}});
    site.succeed({"install", site.recipe("Boost/1.85.0", stand_in)});
    CHECK(read_file(site.installed("Boost/1.85.0/lib/libboost_thread.so")) == "threads\n");
    CHECK_THAT(site.shell("module load Boost && cat $BOOST_ROOT/include/boost/arguments").output,
               has("toolset=gcc --without-python threading=single,multi --layout=tagged --without-mpi"));
}

TEST_CASE("Boost.MPI needs the toolchain's MPI compilers") {
    const std::string recipe = "name = 'Boost'\nversion = '1.85.0'\ntoolchain = 'gompi/2024a'\nboost_mpi = true\n";
    CHECK(contains(findings_in(plan_of(recipe)), "error conflicting-parameters"));
    const Value plan = plan_of(recipe + "toolchainopts = { usempi = true }");
    CHECK_THAT(to_json(plan["steps"]), has("using mpi : mpicxx ;") && !has("--without-mpi"));
}

TEST_CASE("b2 gets no library to leave out beside a list of those to build") {
    const Site site;
    const std::string stand_in = site.archive(
        "boost", {{"bootstrap.sh", "#!/bin/sh\necho 'libraries =  --with-thread ;' > project-config.jam\n"},
                  {"b2", "#!/bin/sh\necho \"$@\" > \"$HOME/arguments\"\n"}});
    site.succeed({"install", site.recipe("Boost/1.85.0", stand_in), "--stop=build"});
    CHECK_THAT(read_file(site.path("home/arguments")), has("--with-thread") && !has("--without"));
    CHECK_THAT(commands_in(plan_of("name = 'Boost'\nversion = '1.85.0'\nbuildopts = '--with-regex'"), "build"),
               has("--with-regex") && !has("--without"));
}
