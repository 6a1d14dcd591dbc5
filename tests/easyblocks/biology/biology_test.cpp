#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value plan_with_gcc(const std::string& name, const std::string& version, const std::string& rest = "") {
    return plan_of("name = '" + name + "'\nversion = '" + version + "'\ntoolchain = 'GCCcore/13.3.0'\n" + rest);
}

}  // namespace

TEST_CASE("the aligners' makefiles get the toolchain's compilers unless the recipe names others") {
    CHECK(commands_in(plan_with_gcc("BWA", "0.7.19", "buildopts = 'CC=icx'"), "build") ==
          R"(make -j 4 CC=icx CFLAGS="$CFLAGS")");
    CHECK(commands_in(plan_with_gcc("Bowtie2", "2.5.4"), "build") ==
          R"(make -j 4 CC="$CC" CPP="$CXX" CXX="$CXX" RELEASE_FLAGS="$CXXFLAGS")");
    const Value bowtie = plan_with_gcc("Bowtie", "1.3.1");
    CHECK(commands_in(bowtie, "configure").empty());
    CHECK_THAT(commands_in(bowtie, "install"), has("make install prefix=/p/software/Bowtie/1.3.1"));
    CHECK_THAT(commands_in(plan_with_gcc("BLAT", "3.7", "files_to_copy = ['bin']"), "build"),
               has("MACHTYPE=x86_64 make -j 4 BINDIR=/"));
}

TEST_CASE("a recipe's files_to_copy adds to the usual files of an aligner") {
    CHECK_THAT(fields_in(plan_with_gcc("Bowtie2", "2.5.4", "files_to_copy = ['TUTORIAL']"), "copy", "pattern"),
               has("bowtie2-align-l\n") && has("\nscripts\nTUTORIAL"));
}

TEST_CASE("SEPP's settings move from the source into the install") {
    const Value plan = plan_with_gcc("SEPP", "4.5.5", "dependencies = ['Python/3.12.3']");
    CHECK_THAT(commands_in(plan, "configure"), has("setup.py config -c"));
    CHECK_THAT(fields_in(plan, "edit", "replacement"),
               has("/p/software/SEPP/4.5.5-GCCcore-13.3.0/lib/python3.12/site-packages/.sepp"));
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("run_upp.py --help") && !has("run_tipp.py"));
}
