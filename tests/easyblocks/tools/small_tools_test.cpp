#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("SWIG looks for no language but a Python that it depends on") {
    const std::string swig = "name = 'SWIG'\nversion = '4.1.1'\n";
    CHECK(commands_in(plan_of(swig + "configopts = '--without-alllang'"), "configure") ==
          "./configure --prefix=/p/software/SWIG/4.1.1 --without-alllang");
    CHECK_THAT(commands_in(plan_of(swig + "dependencies = ['Python/3.11']"), "configure"),
               has("--without-alllang --with-python3=/p/software/Python/3.11/bin/python"));
    CHECK_THAT(fields_in(plan_of(swig), "expect_file", "any"), has("ccache-swig"));
    CHECK_THAT(fields_in(plan_of(swig + "configopts = '--disable-ccache'"), "expect_file", "any"), !has("ccache-swig"));
}

TEST_CASE("Berkeley DB is configured from build_unix") {
    const Value plan = plan_of("name = 'DB'\nversion = '18.1.40'");
    const Value configure = first_command(plan, "configure");
    CHECK(configure["command"] == "../dist/configure --prefix=/p/software/DB/18.1.40");
    CHECK(ends_with(first_command(plan, "build")["directory"].as_text(), "/build_unix"));
}

TEST_CASE("Lua edits lines only if libreadline is a dependency") {
    const std::string lua = "name = 'Lua'\nversion = '5.4.6'\n";
    const Value plan = plan_of(lua);
    CHECK(decision_on(plan, "platform")["value"] == "linux");
    CHECK_THAT(commands_in(plan_of(lua + "dependencies = ['libreadline/8']"), "build"), has("PLAT=linux-readline"));
    CHECK(fields_in(plan, "edit", "replacement") == R"("/p/software/Lua/5.4.6/")");
    CHECK(commands_in(plan, "test") == "make test");
    CHECK(commands_in(plan, "install") == "make install INSTALL_TOP=/p/software/Lua/5.4.6");
    CHECK_THAT(plan["modulefile"].as_text(), has("LUA_DIR"));
}

TEST_CASE("SAMtools installs by hand what its version's makefile leaves out") {
    const auto plan = [](const std::string& version) {
        return plan_of("name = 'SAMtools'\nversion = '" + version + "'");
    };
    CHECK_THAT(fields_in(plan("1.18"), "copy", "to"), has("/include/bam/bam.h") && !has("libbam.a"));
    CHECK_THAT(fields_in(plan("1.13"), "copy", "to"), has("/lib/libbam.a") && !has("/bin/samtools"));
    const Value old = plan("0.1.20");
    CHECK_THAT(fields_in(old, "copy", "to"), has("/bin/samtools\n") && has("/bin/bcftools"));
    CHECK(commands_in(old, "configure").empty());
    CHECK(commands_in(old, "install").empty());
    CHECK_THAT(commands_in(old, "build"), has(R"(CFLAGS="$CFLAGS -fgnu89-inline")"));
}

TEST_CASE("a stand-in for SAMtools installs the HTSlib that it brings") {
    const Site site;
    Dict files{{"configure", "#!/bin/sh\necho \"prefix=${1#--prefix=}\" > config.mk\n"},
               {"samtools", "#!/bin/sh\necho CG\n"},
               {"Makefile",
                "include config.mk\nall:\n\ttouch htslib-1.18/libhts.a\ninstall:\n\tmkdir $(prefix)/bin\n"
                "\tfor p in samtools samtools.pl wgsim; do cp samtools $(prefix)/bin/$$p; done\n"}};
    for (const std::string& name :
         split_words("bam.h bam2bcf.h sample.h misc/r2plot.lua misc/vcfutils.lua htslib-1.18/htslib/hts.h"))
        files.set(name, "\n");
    site.succeed({"install", site.recipe("SAMtools/1.18", site.archive("samtools", files))});
    for (const std::string name : {"lib/libhts.a", "include/htslib/hts.h", "include/bam/bam.h", "bin/r2plot.lua"})
        CHECK(is_file(site.installed("SAMtools/1.18/" + name)));
}
