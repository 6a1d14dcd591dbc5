// With the system's real R.

#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string r_package(const Site& site, const std::string& name, const std::string& code, Dict files = {}) {
    const bool imports = contains(code, "::");
    files.update({{"DESCRIPTION", "Package: " + name + "\nVersion: 1.0\nTitle: T\nDescription: D.\nLicense: MIT\n" +
                                      "Author: A\nMaintainer: A <a@example.org>\n" + (imports ? "Imports: Low\n" : "")},
                  {"NAMESPACE", std::string("export(answer)\n") + (imports ? "import(Low)\n" : "") +
                                    (files.empty() ? "" : "useDynLib(" + name + ")\n")},
                  {"R/answer.R", "answer <- function() " + code + "\n"}});
    return site.archive(name + "-1.0", files);
}

}  // namespace

TEST_CASE("an R package with C code is installed whatever the user's own files say") {
    const Site site;
    site.write("home/.Rprofile", "stop('the profile was read')\n");
    site.write("home/.R/Makevars", "CC = false\n");
    const std::string source =
        r_package(site, "Fast", ".C('fill', n = 0L)$n", {{"src/fill.c", "void fill(int* n) { *n = 42; }\n"}});
    site.succeed({"install", site.recipe("Fast/1.0", "easyblock = 'RPackage'\nexts_subdir = 'lib/R'\n" + source)});
    CHECK(is_file(site.installed("Fast/1.0/lib/R/Fast/libs/Fast.so")));
    CHECK(site.shell("module load Fast && Rscript --no-init-file -e 'cat(Fast::answer())'").output == "42");
}

TEST_CASE("an R package is compiled with the budget, and with one job if its makefile needs that") {
    const Site site;
    const auto install = [&](const std::string& name, const std::string& rule) {
        const std::string source =
            r_package(site, name, "1",
                      {{"src/a.c", "int a;\n"}, {"src/Makevars", "all: checked $(SHLIB)\nchecked:\n\t" + rule + "\n"}});
        return site.blocksmith(
            {"install", "--parallel=2", site.recipe(name + "/1.0", "easyblock = 'RPackage'\n" + source)});
    };
    const std::string has_jobs = "echo '$(MAKEFLAGS)' | grep -e -j2";
    const Ran parallel = install("Parallel", has_jobs);
    CHECK(parallel.status == 0);
    CHECK_THAT(parallel.all(), !has("repeated with one"));

    CHECK(install("Serial", "! " + has_jobs).status == 0);
    CHECK(is_file(site.installed("Serial/1.0/Serial/libs/Serial.so")));
    CHECK(install("Broken", "false").status == 1);

    const auto flags = [](const std::string& line) {
        return first_command(plan_of("easyblock = 'RPackage'\n" + line), "install")["env"]["MAKEFLAGS"];
    };
    CHECK(flags("") == "-j4");
    CHECK(flags("maxparallel = 1").is_none());
    CHECK(flags("preinstallopts = 'MAKEFLAGS=-j2'").is_none());
}

TEST_CASE("a bundle installs each R package with those before it and loads them all") {
    const Site site;
    r_package(site, "Low", "20");
    r_package(site, "High", "Low::answer() + 1");
    const std::string bundle =
        "easyblock = 'Bundle'\nexts_defaultclass = 'RPackage'\nmodextrapaths = {R_LIBS_SITE = ''}\n"
        "exts_list = ['stats', {name = 'Low', version = '1.0'}, {name = 'High', version = '1.0'}";
    site.succeed({"install", site.recipe("both/1", bundle + "]")});
    CHECK(site.shell("module load both && Rscript -e 'cat(High::answer())'").output == "21");

    const Ran ran = site.blocksmith({"install", site.recipe("both/2", bundle + ", 'absent']")});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.all(), has("there is no package called"));
}

TEST_CASE("some R extensions have an easyblock of their own") {
    const Value plan = plan_of(
        "easyblock = 'Bundle'\nexts_defaultclass = 'RPackage'\ntoolchain = 'gompi/2023a'\n"
        "dependencies = [{name = 'Python', version = '3.11.3', toolchain = 'system'}]\n"
        "exts_list = [{name = 'Rmpi', version = '0.7-1'}, {name = 'Rserve', version = '1.8', installopts = '-d'},"
        "{name = 'reticulate', version = '1.3'}]");
    CHECK_THAT(commands_in(plan, "install"), has("--with-Rmpi-type=OPENMPI"));
    CHECK_THAT(commands_in(plan, "install"),
               has("-lpthread'\" --library=/p/software/a/1-gompi-2023a --no-clean-on-error -d"));
    CHECK_THAT(plan["modulefile"].as_text(), has(R"("RETICULATE_PYTHON", "/p/software/Python/3.11.3/bin/python")"));
}

TEST_CASE("R is configured for its dependencies and takes its extensions into its own library") {
    const Value plan = plan_of(
        "name = 'R'\nversion = '4.4.2'\ndependencies = ['Tk/8.6', 'LibTIFF/4.6']\n"
        "exts_list = [{name = 'Low', version = '1.0'}]");
    CHECK(commands_in(plan, "configure") ==
          "./configure --prefix=/p/software/R/4.4.2 --with-blas --with-lapack "
          "--with-tk-config=/p/software/Tk/8.6/lib/tkConfig.sh --with-x=no --with-libtiff");
    CHECK_THAT(commands_in(plan, "install"), has(R"sh(--library="$(R RHOME)/library")sh"));
    CHECK_THAT(plan["modulefile"].as_text(), has("lib/R/lib"));
}
