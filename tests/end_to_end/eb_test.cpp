#include "support/site.hpp"

#include "system/digest.hpp"

#include <unistd.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string easyconfig(const std::string& name, const std::string& version, const std::string& rest = "",
                       const std::string& toolchain = "SYSTEM") {
    return "easyblock = 'Bundle'\nname = '" + name + "'\nversion = '" + version +
           "'\nhomepage = 'https://example.org'\ndescription = 'A test'\ntoolchain = " + toolchain + "\n" + rest;
}

/// `eb` is a link to Blocksmith, and the site is set up with EasyBuild's variables.
struct EbSite : Site {
    EbSite() {
        make_directories(path("bin"));
        REQUIRE(symlink(build_path("bin/blocksmith").c_str(), path("bin/eb").c_str()) == 0);
        environment["PATH"] = path("bin") + ":" + environment["PATH"];
        environment["EASYBUILD_PREFIX"] = prefix();
        environment["EASYBUILD_ROBOT_PATHS"] = path("ecs");
        write("ecs/a/a-1.9.eb", easyconfig("a", "1.9"));
        write("ecs/a/a-1.10.eb", easyconfig("a", "1.10"));
        write("ecs/b/b-1.eb", easyconfig("b", "1", "dependencies = [('a', '1.9')]"));
    }
    /// With ECS for the folder of easyconfigs.
    std::string eb(const std::string& arguments) const {
        return replace_all(shell("eb " + arguments).all(), path("ecs"), "ECS");
    }
};

}  // namespace

TEST_CASE("eb lists and installs in the forms that scripts parse") {
    const EbSite site;
    CHECK(site.eb("-Dr b-1.eb") ==
          "Dry run: printing build status of easyconfigs and dependencies\nCFGS=ECS\n"
          " * [ ] $CFGS/a/a-1.9.eb (module: a/1.9)\n * [ ] $CFGS/b/b-1.eb (module: b/1)\n");
    CHECK(site.eb("b-1.eb --missing") ==
          "\n2 out of 2 required modules missing:\n\n* a/1.9 (a-1.9.eb)\n* b/1 (b-1.eb)\n\n");
    CHECK_THAT(site.eb("b-1.eb -x"), has("EBROOTB"));
    CHECK_FALSE(path_exists(site.module_file("b/1")));
    CHECK_THAT(site.eb("-r b-1.eb --dump-test-report"), has("installed b/1"));
    CHECK_THAT(read_file(site.path("test_report.md")), has("b/1"));
    CHECK(site.eb("b-1.eb -M") == "\nNo missing modules!\n\n");
    CHECK(site.eb("b-1.eb -fDr --terse") == "x ECS/a/a-1.9.eb\nF ECS/b/b-1.eb\n");
    CHECK(site.eb("b-1.eb --dry-run --rebuild") ==
          "Dry run: printing build status of easyconfigs\n * [R] ECS/b/b-1.eb (module: b/1)\n");
    CHECK(site.eb("-S ^A") == "CFGS1=ECS/a\n * $CFGS1/a-1.9.eb\n * $CFGS1/a-1.10.eb\n");
    site.write("stack.yaml",
               "easyconfigs:\n  - a-1.9.eb:\n      options:\n        try-software-version: '3'\n  - a-1.10.eb\n");
    CHECK(site.shell("eb --easystack stack.yaml -M --terse").output == "a-3.eb\na-1.10.eb\n");
}

TEST_CASE("eb refuses by name what it lacks and shows its settings") {
    const EbSite site;
    const Ran refused = site.shell("eb a-1.9.eb --module-syntax Tcl");
    CHECK(refused.status == 2);
    CHECK_THAT(refused.errors, has("'--module-syntax' (from the command line) is not supported"));
    CHECK_THAT(site.eb("a-1.9.eb --rebiuld"), has("did you mean '--rebuild'"));
    CHECK_THAT(site.eb("a-1.9.eb -D -M"), has("give only one of"));
    CHECK_THAT(site.eb("a-1.9.eb -r nowhere"), has("nowhere, which is not a directory"));
    CHECK_FALSE(path_exists(site.prefix()));
    const std::string shown = site.shell("eb --show-config --disable-rpath --robot-paths=/x: | tr -s ' '").output;
    CHECK_THAT(shown, has("\ninstallpath (E) = " + site.prefix() + "\n") && has("\nrpath (C) = False\n"));
    CHECK_THAT(site.eb("--show-config --http-header-fields-urlpat='a::X-Key: hush'"), has("X-Key") && !has("hush"));
}

TEST_CASE("eb names the log of the last failure") {
    const EbSite site;
    CHECK(site.eb("--last-log") == "(none)\n");
    site.write("c-1.eb", easyconfig("c", "1", "postinstallcmds = ['echo no $((6 * 7)); false']"));
    CHECK(site.shell("eb c-1.eb").status == 1);
    CHECK_THAT(site.shell("cat $(eb --last-log)").output, has("no 42"));
}

TEST_CASE("a tried toolchain takes along the dependencies that it lacks") {
    const EbSite site;
    for (const std::string version : {"1", "2"}) {
        site.write("ecs/GCCcore-" + version + ".eb", easyconfig("GCCcore", version));
        site.write("ecs/GCC-" + version + ".eb", easyconfig("GCC", version, "dependencies = [('GCCcore', version)]"));
        site.write("ecs/old-1-GCCcore-" + version + ".eb",
                   easyconfig("old", "1", "", "{'name': 'GCCcore', 'version': '" + version + "'}"));
    }
    site.write("ecs/lib-1-GCCcore-1.eb", easyconfig("lib", "1", "", "{'name': 'GCCcore',\n 'version': '1'}"));
    site.write("ecs/app-1-GCC-1.eb", easyconfig("app", "1", "dependencies = [('lib', '1'), ('old', '1')]",
                                                "{'name': 'GCC', 'version': '1'}"));
    CHECK(site.shell("eb app-1-GCC-1.eb --try-toolchain GCC,2 --try-software-version=5 -M --terse | sort | xargs")
              .output == "GCC-2.eb GCCcore-2.eb app-5-GCC-2.eb lib-1-GCCcore-2.eb old-1-GCCcore-2.eb\n");
    CHECK_THAT(site.eb("app-1-GCC-1.eb --try-toolchain-version=2 -Dr"), has("ECS/old-1-GCCcore-2.eb"));
    CHECK_THAT(site.eb("app-1-GCC-1.eb --try-toolchain-version=3 -D"), has("GCC/3 has neither a recipe nor a module"));
}

TEST_CASE("a tried version is built from its own source") {
    const Site site;
    site.c_package("hi", "2.0", "new");
    const std::string recipe =
        site.recipe("hi/1.0", replace_all(site.c_package("hi", "1.0"), "hi-1.0", "hi-%(version)s"));
    site.succeed({"install", recipe, "--try-software-version=2.0", "--try-amend=versionsuffix=-x"});
    CHECK(site.shell("module load hi/2.0-x && hi").output == "new\n");
}

TEST_CASE("checksums are injected and all else stays byte for byte") {
    const EbSite site;
    for (const char* name : {"one.txt", "fix.patch", "e-1.tar.gz", "f-2.tar.gz"}) site.write(name, name);
    const auto saved = [](const std::string& rest) {
        const std::string head = replace_all(easyconfig("c", "1"), "Bundle", "Binary");
        return "\xEF\xBB\xBF" + replace_all(head + "exts_defaultclass = 'Binary'\n" + rest, "\n", "\r\n");
    };
    const auto sum = [](const char* name) { return "'" + sha256_of_text(name) + "'"; };
    const std::string files = "sources = ['one.txt']\npatches = [\n    'fix.patch',  # it's ]\n]  # mine\n";
    const std::string before = saved(
        files + "exts_list = [\n    ('e', '1'),\n    ('f', '2', {\n        'modulename': False,  # no\n    }),\n]");
    const std::string after =
        saved(files + "checksums = [\n    {'one.txt': " + sum("one.txt") + "},\n    {'fix.patch': " + sum("fix.patch") +
              "},\n]\nexts_list = [\n    ('e', '1', {\n        'checksums': [" + sum("e-1.tar.gz") +
              "],\n    }),\n    ('f', '2', {\n        'modulename': False,  # no\n        'checksums': [" +
              sum("f-2.tar.gz") + "],\n    }),\n]");
    site.write("c-1.eb", before);
    CHECK_THAT(site.eb("--inject-checksums c-1.eb"), has("wrote"));
    CHECK(read_file(site.path("c-1.eb")) == after);
    CHECK(site.shell("cat c-1.eb.bak_*").output == before);
    CHECK_THAT(site.eb("c-1.eb --inject-checksums"), has("has checksums already"));
    site.write("fix.patch", "mended");
    site.eb("c-1.eb --inject-checksums -f");
    CHECK(read_file(site.path("c-1.eb")) == replace_all(after, sum("fix.patch"), sum("mended")));

    const std::string recipe = site.recipe("t/1",
                                           "easyblock = 'Binary'\nsources = ['one.txt']\nexts_defaultclass = 'Binary'\n"
                                           "[[exts_list]]\nname = 'e'\nversion = '1'");
    site.succeed({"inject-checksums", recipe});
    CHECK_THAT(read_file(site.path(recipe)), has("['one.txt']\nchecksums = [\"" + sha256_of_text("one.txt")) &&
                                                 has("'1'\nchecksums = [\"" + sha256_of_text("e-1.tar.gz")));
}

TEST_CASE("checksums are injected for the parts whose easyblocks we lack") {
    const EbSite site;
    const Strings files = {"a-1.tar.gz", "b-1.tar.gz", "b.patch", "e-1.tar.gz"};
    for (const std::string& name : files) site.write(name, name);
    for (const std::string fallback : {"--fallback-to-easybuild", "--disable-fallback-to-easybuild"}) {
        INFO(fallback);
        site.write("c-1.eb", easyconfig("c", "1", R"(default_easyblock = 'Tarball'
default_component_specs = {'sources': [SOURCE_TAR_GZ]}
components = [('a', '1'), ('b', '1', {'easyblock': 'EB_Elsewhere', 'patches': ['b.patch']})]
exts_defaultclass = 'OtherPackage'
exts_list = [('e', '1')]
)"));
        CHECK(site.shell("eb c-1.eb --fetch --enforce-checksums " + fallback).status == 1);
        CHECK_THAT(site.eb("c-1.eb --inject-checksums " + fallback), has("wrote"));
        for (const std::string& name : files) CHECK_THAT(read_file(site.path("c-1.eb")), has(sha256_of_text(name)));
        CHECK(site.shell("eb c-1.eb --fetch --enforce-checksums " + fallback).status == 0);
    }
}

TEST_CASE("eb lists software and toolchains and copies easyconfigs") {
    const EbSite site;
    site.write("ecs/a/a-1.9-GCC-12.eb", easyconfig("a", "1.9", "", "{'name': 'GCC', 'version': '12'}"));
    CHECK_THAT(site.eb("--list-software"), has("* a\n* b\n"));
    CHECK_THAT(
        site.eb("--list-software=detailed"),
        has("* a\n\nA test\n\nhomepage: https://example.org\n\n  * a v1.9: GCC/12, system\n  * a v1.10: system\n"));
    CHECK_THAT(site.eb("--list-toolchains"), has("\n\tgompi: GCC, OpenMPI\n"));

    CHECK_THAT(site.eb("--copy-ec b-1.eb"), has("ECS/b/b-1.eb copied to "));
    site.eb("--copy-ec a-1.9.eb mine.eb");
    site.eb("--copy-ec a-1.9.eb a-1.10.eb both");
    site.eb("--copy-ec a-1.9.eb --try-software-version=2 tried/");
    CHECK(site.shell("cmp mine.eb ecs/a/a-1.9.eb; ls b-1.eb both/* tried/*").all() ==
          "b-1.eb\nboth/a-1.10.eb\nboth/a-1.9.eb\ntried/a-2.eb\n");
    CHECK_THAT(site.eb("--copy-ec b-1.eb mine.eb"), has("mine.eb exists and differs"));
    site.eb("--copy-ec b-1.eb mine.eb --force");
    CHECK(read_file(site.path("mine.eb")) == read_file(site.path("b-1.eb")));
}
