// These need the real EasyBuild: BLOCKSMITH_TEST_EB=/path/to/eb end_to_end_tests "[easybuild]"

#include "support/site.hpp"

#include <fmt/core.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

class MixedSite : public Site {
public:
    explicit MixedSite(const std::string& scheme)
        : scheme_option("--module-naming-scheme=" + scheme), eb(value_of(current_environment(), "BLOCKSMITH_TEST_EB")) {
        if (eb.empty()) FAIL("set BLOCKSMITH_TEST_EB to EasyBuild's eb");
    }

    /// `toolchain` is "NAME-VERSION", or empty for the system's.
    std::string easyconfig(const std::string& name, const std::string& version, const std::string& toolchain,
                           const std::string& rest) const {
        std::string file = name + "-" + version + (toolchain.empty() ? "" : "-" + toolchain) + ".eb";
        const Strings parts = split(toolchain, '-');
        write(file, fmt::format(
                        "name = '{}'\nversion = '{}'\nhomepage = 'https://example.org'\ndescription = 'A test'\n"
                        "toolchain = {}\n{}\n",
                        name, version,
                        parts.empty() ? "SYSTEM" : fmt::format("{{'name': '{}', 'version': '{}'}}", parts[0], parts[1]),
                        rest));
        return file;
    }

    /// The lines for libownNAME.so and the program NAME, which prints one more than the library `below` gives.
    std::string library(const std::string& name, const std::string& below) const {
        const std::string link = below.empty() ? "" : " -lown" + below;
        archive(
            name + "-1",
            {{"lib.c", below.empty()
                           ? fmt::format("int {}(void) {{ return 1; }}\n", name)
                           : fmt::format("int {1}(void);\nint {0}(void) {{ return {1}() + 1; }}\n", name, below)},
             {"main.c",
              fmt::format("#include <stdio.h>\nint {0}(void);\nint main(void) {{ printf(\"%d\", {0}()); }}\n", name)},
             {"Makefile",
              fmt::format("all:\n\tgcc -shared -fPIC -o libown{0}.so lib.c{1}\n\tgcc -o {0} main.c -L. -lown{0}\n",
                          name, link)}});
        return fmt::format(
            "sources = ['{0}-1.tar.gz']\nfiles_to_copy = [(['{0}'], 'bin'), (['libown{0}.so'], 'lib')]\n"
            "sanity_check_commands = ['{0}']\n",
            name);
    }

    void easybuild(const std::string& files) const {
        const Ran ran = shell(fmt::format("{} {} --prefix {} --robot-paths=$PWD {}", shell_quote(eb), files,
                                          shell_quote(prefix()), scheme_option));
        INFO(ran.all());
        REQUIRE(ran.status == 0);
    }

    std::string scheme_option;
    std::string eb;
};

void check_mixed_tree(const MixedSite& site, const std::string& loads) {
    const std::string make = "easyblock = 'MakeCp'\n";
    // Modules with no files stand in for the compilers and the MPI library; the machine's gcc does the work.
    const std::string core = site.easyconfig("GCCcore", "13.2.0", "", "easyblock = 'Bundle'\nmoduleclass = 'compiler'");
    const std::string gcc = site.easyconfig(
        "GCC", "13.2.0", "", "easyblock = 'Bundle'\nmoduleclass = 'compiler'\ndependencies = [('GCCcore', version)]");
    site.easyconfig("OpenMPI", "4", "GCC-13.2.0", "easyblock = 'Bundle'\nmoduleclass = 'mpi'");
    const std::string gompi = site.easyconfig(
        "gompi", "2023b", "",
        "easyblock = 'Toolchain'\ndependencies = [('GCC', '13.2.0'), ('OpenMPI', '4', '', ('GCC', '13.2.0'))]");
    const std::string java =
        site.easyconfig("Java", "11.2", "", "easyblock = 'Bundle'") + " " +
        site.easyconfig("Java", "11", "", "easyblock = 'ModuleRC'\ndependencies = [('Java', '11.2')]");
    const std::string a = site.easyconfig("a", "1", "GCCcore-13.2.0", make + site.library("a", ""));
    const std::string b =
        site.easyconfig("b", "1", "GCC-13.2.0",
                        make + site.library("b", "a") + "dependencies = [('a', '1'), ('Java', '11', '', SYSTEM)]");
    const std::string c =
        site.easyconfig("c", "1", "gompi-2023b", make + site.library("c", "b") + "dependencies = [('b', '1')]");

    site.easybuild(join_words({core, a, java}));
    site.succeed({"install", gcc, gompi, b, "--robot", site.scheme_option});
    site.easybuild(c);
    const Ran ran = site.shell(loads + " && a && b && c && echo $EBVERSIONJAVA");
    CHECK(ran.all() == "12311.2\n");
    CHECK_THAT(site.succeed({"plan", c, site.scheme_option}).errors, has("0 of 9 missing"));

    // Both tools write the same loads and levels.
    const std::string statements =
        "cd prefix/modules && grep -rE '^(depends_on|conflict|prepend_path..MODULEPATH)' all | sort";
    const std::string before = site.shell(statements).output;
    site.succeed({"install", core, a, c, "--rebuild", site.scheme_option});
    site.easybuild(
        join_words({gcc, "OpenMPI-4-GCC-13.2.0.eb", gompi, b, "--rebuild --module-only --disable-backup-modules"}));
    CHECK(site.shell(statements).output == before);
}

}  // namespace

TEST_CASE("EasyBuild and Blocksmith build on each other in a flat tree", "[.easybuild]") {
    check_mixed_tree(MixedSite("EasyBuildMNS"), "module load c");
}

TEST_CASE("EasyBuild and Blocksmith build on each other in a hierarchy", "[.easybuild]") {
    check_mixed_tree(MixedSite("HierarchicalMNS"), "MODULEPATH=$MODULEPATH/Core; module load GCC OpenMPI c");
}

TEST_CASE("the real EasyBuild builds what needs a Python easyblock", "[.easybuild]") {
    const MixedSite site("HierarchicalMNS");
    site.write("site/b.py",
               "from easybuild.easyblocks.generic.makecp import MakeCp\n\n\nclass EB_b(MakeCp):\n    pass\n");
    site.easyconfig("GCCcore", "13.2.0", "", "easyblock = 'Bundle'\nmoduleclass = 'compiler'");
    const auto on_core = [&](const std::string& name, const std::string& rest) {
        return site.easyconfig(name, "1", "GCCcore-13.2.0", rest);
    };
    on_core("a", "easyblock = 'MakeCp'\n" + site.library("a", ""));
    const std::string b_lines = site.library("b", "a") + "dependencies = [('a', '1')]\n", b = on_core("b", b_lines);
    const std::string c =
        on_core("c", "easyblock = 'MakeCp'\n" + site.library("c", "b") + "dependencies = [('b', '1')]");
    const auto install = [&](const std::string& recipe) {
        return site.blocksmith({"install", recipe, "--robot", "--rebuild", site.scheme_option,
                                "--include-easyblocks=site", "--fallback-to-easybuild",
                                "--easybuild-command=" + site.eb, "--optarch=GENERIC"});
    };
    const std::string use = "MODULEPATH=$MODULEPATH/Core; module load GCCcore c && b && c";
    const Ran first = install(c);
    INFO(first.all());
    REQUIRE(first.status == 0);
    CHECK(is_directory(site.installed("b/1-GCCcore-13.2.0/easybuild")));
    CHECK(site.shell(use).all() == "23");

    on_core("b", b_lines + "postinstallcmds = ['false']");
    CHECK(install(b).status == 1);
    CHECK(site.shell(use).all() == "23");
}

TEST_CASE("the real EasyBuild applies the patches and dependencies of rules", "[.easybuild]") {
    const MixedSite site("EasyBuildMNS");
    site.write("site/b.py",
               "from easybuild.easyblocks.generic.makecp import MakeCp\n\n\nclass EB_b(MakeCp):\n    pass\n");
    site.easyconfig("a", "1", "", "easyblock = 'MakeCp'\n" + site.library("a", ""));
    const std::string b = site.easyconfig(
        "b", "1", "", site.library("b", "a") + "dependencies = [('gone', '1')]\npatches = ['own.patch']");
    const auto patch = [](int from, int to) {
        return fmt::format(
            "--- b-1/lib.c\n+++ b-1/lib.c\n@@ -1,2 +1,2 @@\n int a(void);\n-int b(void) {{ return a() + {}; }}\n"
            "+int b(void) {{ return a() + {}; }}\n",
            from, to);
    };
    site.write("own.patch", patch(1, 2));
    site.write("hooks/fix.patch", patch(2, 6));
    site.write("hooks/rules.toml",
               "[[rule]]\nid = 'fix'\nwhy = 'A hole'\nwhen = { name = 'b' }\n[rule.then]\n"
               "add_patches = [{ name = 'fix.patch', checksum = ['size', " +
                   std::to_string(patch(2, 6).size()) +
                   "] }]\nswap_dependencies.gone = { name = 'a', version = '1', toolchain = 'system' }\n"
                   "append.files_to_copy = [[['lib.c'], 'src']]\nmodule_variables.FIXED = 'yes'\n");
    site.succeed({"install", b, "--robot", "--hooks=hooks", "--include-easyblocks=site", "--fallback-to-easybuild",
                  "--easybuild-command=" + site.eb});
    CHECK(site.shell("module load b && b && echo $FIXED").all() == "7yes\n");
    CHECK(is_file(site.installed("b/1/src/lib.c")));
}
