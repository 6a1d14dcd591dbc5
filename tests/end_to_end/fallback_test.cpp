#include "support/site.hpp"

#include <fmt/core.h>

#include <cstdlib>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

constexpr const char* fallback = "--fallback-to-easybuild";

/// A stand-in for EasyBuild. Like the real one it first deletes the old install and module. It notes its arguments, its
/// easyconfig and the first code.tar.xz that it finds, and fails once the file `broken` exists.
constexpr const char* eb_stand_in = R"sh(#!/bin/bash
site=$(dirname "$0")/..
echo "$*" >> "$site/calls"
cp "$1" "$site/given.eb"
for folder in "$(dirname "$1")" "$site"/prefix/sources/*/*; do
    if [ -f "$folder/code.tar.xz" ]; then tar -xOf "$folder/code.tar.xz" > "$site/given.code"; break; fi
done
for option; do
    case $option in
        --installpath-software=*) software=${option#*=} ;;
        --installpath-modules=*) modules=${option#*=} ;;
    esac
done
module=$(basename "$1" .eb | tr - /)
rm -rf "${software:?}/$module" "$modules/all/$module.lua"
mkdir -p "$software/$module" "$modules/all/${module%/*}"
echo "setenv('BUILT_BY', 'stand-in')" > "$modules/all/$module.lua"
if [ -e "$site/broken" ]; then echo "ERROR: the stand-in is broken"; exit 1; fi
echo whole > "$software/$module/file"
)sh";

std::string foreign_easyconfig(const Site& site, const std::string& name, const std::string& rest) {
    site.write(name + "-1.eb", fmt::format("name = '{}'\nversion = '1'\nhomepage = 'https://example.org'\n"
                                           "description = 'A test'\ntoolchain = SYSTEM\n{}\n",
                                           name, rest));
    return name + "-1.eb";
}

struct SiteWithStandIn : Site {
    SiteWithStandIn() {
        write("bin/eb", eb_stand_in);
        // Our own link comes first on PATH, and must be passed over.
        REQUIRE(shell("mkdir ours && ln -s " + shell_quote(build_path("bin/blocksmith")) + " ours/eb").status == 0);
        environment["PATH"] = path("ours") + ":" + path("bin") + ":" + environment["PATH"];
    }
    Strings calls() const { return split(trim(try_read_file(path("calls")).value_or("")), '\n'); }
};

}  // namespace

TEST_CASE("all missing easyblocks are listed in one message before anything is built") {
    const Site site;
    foreign_easyconfig(site, "fine", "easyblock = 'Bundle'");
    foreign_easyconfig(site, "odd", "dependencies = [('fine', '1')]");
    foreign_easyconfig(site, "exts",
                       "easyblock = 'Bundle'\nexts_defaultclass = 'Unheard'\nexts_list = [('x', '1'), ('y', '1')]");
    const std::string top =
        foreign_easyconfig(site, "top", "easyblock = 'Unheard'\ndependencies = [('odd', '1'), ('exts', '1')]");
    const Ran ran = site.blocksmith({"install", top, "--robot"});
    CHECK(ran.status == 2);
    CHECK_THAT(ran.errors, has("error: the plan needs 2 easyblocks that Blocksmith lacks"));
    CHECK_THAT(ran.errors, has("EB_odd: odd/1\n"));
    CHECK_THAT(ran.errors, has("Unheard: exts/1 (extension x and 1 more), top/1\n"));
    CHECK_THAT(ran.errors, has(fallback));
    CHECK_FALSE(path_exists(site.prefix()));
    CHECK_THAT(site.succeed({"plan", top}).errors, has("EB_odd: odd/1\n"));
}

TEST_CASE("only what lacks an easyblock goes to EasyBuild within the graph") {
    const SiteWithStandIn site;
    foreign_easyconfig(site, "a", "easyblock = 'Bundle'");
    foreign_easyconfig(site, "b", "dependencies = [('a', '1')]\nmaxparallel = 2");
    const std::string c = foreign_easyconfig(site, "c",
                                             "easyblock = 'Bundle'\ndependencies = [('b', '1')]\n"
                                             "postinstallcmds = ['test $BUILT_BY = stand-in']");
    site.write("rules.toml",
               "[[rule]]\nid = 'flags'\nwhy = 'Speed'\nwhen = { name = 'b' }\nthen = { set.configopts = '-x' }");
    const Ran ran = site.succeed({"install", c, "-r", fallback, "--parallel=3", "--optarch=GENERIC", "--disable-rpath",
                                  "--hooks=rules.toml", "--report=report.json"});
    CHECK_THAT(read_file(site.path("given.eb")), has("\nconfigopts = '-x'\n"));
    CHECK_THAT(ran.output, has("installed by EasyBuild b/1"));
    REQUIRE(site.calls().size() == 1);
    for (const char* part : {"/b-1.eb ", " --parallel=2 ", " --optarch=GENERIC", " --disable-rpath"})
        CHECK_THAT(site.calls()[0], has(part));
    const Value report = parse_json(read_file(site.path("report.json")));
    CHECK(report["builds"].items().at(1)["module"] == "b/1");
    CHECK(report["builds"].items().at(1)["status"] == "success");
}

TEST_CASE("EasyBuild is told of a plain archive of recipes, and keeps its own address for one in git") {
    SiteWithStandIn site;
    site.succeed({"install", foreign_easyconfig(site, "a", ""), fallback, "--repositorypath=archive"});
    CHECK_THAT(site.calls().at(0), has(" --repositorypath=" + site.path("archive")));
    site.environment["EASYBUILD_REPOSITORY"] = "GitRepository";
    site.environment["EASYBUILD_REPOSITORYPATH"] = "git@example.org:site/archive.git";
    site.succeed({"install", foreign_easyconfig(site, "b", ""), fallback});
    CHECK_THAT(site.calls().at(1), !has("--repository"));
}

TEST_CASE("a rebuild that fails in EasyBuild keeps the old install") {
    const SiteWithStandIn site;
    const std::string recipe = foreign_easyconfig(site, "b", "");
    site.succeed({"install", recipe, fallback});
    site.write("broken", "");
    const Ran ran = site.blocksmith(
        {"install", recipe, foreign_easyconfig(site, "new", ""), fallback, "--rebuild", "--keep-going"});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.errors, has("ERROR: the stand-in is broken"));
    CHECK(read_file(site.installed("b/1/file")) == "whole\n");
    CHECK(site.shell("module load b/1 && echo $BUILT_BY").output == "stand-in\n");
    CHECK_FALSE(path_exists(site.module_file("new/1")));
    CHECK_FALSE(path_exists(site.installed("new/1")));
}

TEST_CASE("a site's Python easyblock wins over ours and over those that extend it") {
    const SiteWithStandIn site;
    site.write("site/bundle.py", "class Bundle(EasyBlock):\n    pass\n");
    const std::string recipe = foreign_easyconfig(site, "a", "easyblock = 'Toolchain'");
    const Ran refused = site.blocksmith({"check", recipe, "--include-easyblocks=site"});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.output, has("only EasyBuild can run Bundle, since it is written in Python"));
    const Value plan = site.explain(recipe, {"--include-easyblocks=site", fallback});
    CHECK(findings_in(plan) == Strings{"note handed-over"});
    CHECK_THAT(commands_in(plan, "easybuild"), has("--include-easyblocks=" + site.path("site/bundle.py")));
    CHECK_THAT(site.succeed({"explain", recipe, "--include-easyblocks=site", fallback}).output, has("/bin/eb "));
}

TEST_CASE("an extension that EasyBuild has an easyblock for takes its bundle along") {
    const SiteWithStandIn site;
    const std::string recipe = foreign_easyconfig(
        site, "a",
        "easyblock = 'Bundle'\nexts_defaultclass = 'Tarball'\nexts_list = [('ABAQUS', '1', {'nosource': True})]");
    CHECK_THAT(site.blocksmith({"check", recipe}).output, has("error: extension ABAQUS: EasyBuild builds it with"));
    CHECK(decision_on(site.explain(recipe, {fallback}), "easyblock of extension ABAQUS")["value"] ==
          "EB_ABAQUS, in EasyBuild");
}

TEST_CASE("what cannot be handed over is refused before anything is built") {
    const SiteWithStandIn site;
    const auto refusal = [&](const Strings& arguments) {
        const Ran ran = site.blocksmith(arguments);
        CHECK(ran.status != 0);
        CHECK(site.calls().empty());
        return ran.errors;
    };
    CHECK_THAT(refusal({"install", site.recipe("a/1", ""), fallback}), has("EasyBuild reads only .eb files"));
    const std::string recipe = foreign_easyconfig(site, "b", "");
    CHECK_THAT(refusal({"install", recipe, fallback, "--easybuild-command=ours/eb"}), has("leads back to Blocksmith"));
    CHECK_THAT(refusal({"install", recipe, fallback, "--stop=build"}), has("--stop does not work"));
}

TEST_CASE("EasyBuild gets the recipe as the rules have changed it") {
    const SiteWithStandIn site;
    foreign_easyconfig(site, "new", "easyblock = 'Bundle'");
    const std::string recipe = foreign_easyconfig(site, "GROMACS",
                                                  "sources = ['a.tar']\nchecksums = [('1' * 64, ('md5', '2' * 32))]\n"
                                                  "configure_opts = '-a'\nruntest = 'check'\n"
                                                  "dependencies = [('old', '1'), ('cray/1', EXTERNAL_MODULE)]\n"
                                                  "exts_list = ['x', ('y', '1', {'files': [(['f'], 'bin')]})]");
    site.write("fix.patch", "");
    site.write("rules.toml", R"(
        [[rule]]
        id = "fix"
        why = "A hole"
        when = { easyblock = "CMakeMake" }
        [rule.then]
        add_patches = ["fix.patch"]
        swap_dependencies = { old = "new/1" }
        drop_dependencies = ["cray"]
        append.configopts = "-b"
        unset = ["runtest"]
        set.cuda_compute_capabilities = ["9.0"]
        max_parallel = 1
        optarch = "GENERIC"
        [[rule]]
        id = "part"
        why = "Another"
        when = { name = "y" }
        then = { set.buildopts = "-c" })");
    site.succeed({"install", recipe, "-r", fallback, "--hooks=rules.toml", "--cuda-compute-capabilities=7.0"});
    const std::string given = read_file(site.path("given.eb"));
    CHECK(given.starts_with(read_file(site.path(recipe))));
    for (const std::string& lines :
         Strings{"patches = ['" + site.path("fix.patch") + "']", "dependencies = [('new', '1', '')]", "del runtest",
                 "del configure_opts\nconfigopts = '-a -b'",
                 "exts_list = ['x', ('y', '1', {'files': [(['f'], 'bin')], 'buildopts': '-c'})]"})
        CHECK_THAT(given, has("\n" + lines + "\n"));
    CHECK_THAT(site.calls().at(0),
               has(" --parallel=1 ") && has(" --cuda-compute-capabilities=9.0") && has(" --optarch=GENERIC"));
}

TEST_CASE("a request that would not reach EasyBuild is refused") {
    const SiteWithStandIn site;
    const std::string recipe = foreign_easyconfig(site, "b", "");
    site.write("fix.diff", "");
    site.write("long.patch", "--- a\n+++ a\n@@ -1 +1 @@\n-a\n+b\n+c\n");
    const auto with = [&](const std::string& then, const std::string& option = "--json") {
        site.write("rules.toml", "[[rule]]\nid = 'ours'\nwhy = 'We need it'\nthen = { " + then + " }");
        return site.blocksmith({"install", recipe, fallback, "--hooks=rules.toml", option});
    };
    const auto is_refused = [&](const Ran& ran, const std::string& id) {
        CHECK(ran.status != 0);
        CHECK_THAT(ran.errors, has("[" + id + "]"));
        CHECK(site.calls().empty());
    };
    for (const char* then : {"after.install = ['strip bin/b']", "environment.A = '1'", "module_thread_limits = true"})
        is_refused(with(then), "rule-not-applied");
    is_refused(with("add_patches = [{ name = 'fix.diff', sourcepath = 'src' }]"), "cannot-hand-over");
    is_refused(with("add_patches = ['long.patch']"), "overlong-hunk");
    is_refused(with("max_parallel = 1", "--step-time-limit=1h"), "limit-not-applied");
    CHECK(with("environment.A = '1'", "--waive=rule-not-applied").status == 0);
}

TEST_CASE("EasyBuild gets the archive of the tag that the recipe names") {
    const SiteWithStandIn site;
    REQUIRE(site.shell("set -e; git init -q code.git; cd code.git; for tag in v1 v2; do echo $tag > file; git add file;"
                       "git -c user.name=a -c user.email=a@example.org commit -qm $tag; git tag $tag; done")
                .status == 0);
    const auto install = [&](const std::string& tag) {
        const std::string sources = fmt::format(
            "sources = [{{'filename': 'code.tar.xz', 'git_config': {{'url': '{}', 'repo_name': 'code', 'tag': "
            "'{}'}}}}]",
            site.path(""), tag);
        return site.blocksmith({"install", foreign_easyconfig(site, "b", sources), fallback, "--rebuild"});
    };
    site.archive("old", {{"file", "old\n"}});
    REQUIRE(site.shell("mkdir -p prefix/sources/b/b && mv old.tar.gz prefix/sources/b/b/code.tar.xz").status == 0);
    for (const std::string tag : {"v1", "v2"}) {
        CHECK(install(tag).status == 0);
        CHECK(read_file(site.path("given.code")) == tag + "\n");
    }
    CHECK_THAT(install("v3").errors, has("[unknown-source-origin]"));
    CHECK(site.calls().size() == 2);
    CHECK(is_file(site.installed("b/1/file")));
}

TEST_CASE("EasyBuild is not left to load the namesake of a dependency") {
    const SiteWithStandIn site;
    const auto on_core = [&](const std::string& name, const std::string& rest) {
        std::string file = name + "-1-GCCcore-1.eb";
        rename_path(
            site.path(foreign_easyconfig(site, name, "toolchain = {'name': 'GCCcore', 'version': '1'}\n" + rest)),
            site.path(file));
        return file;
    };
    const auto check = [&](const std::string& recipe) {
        return site.blocksmith({"check", recipe, fallback, "--module-naming-scheme=HierarchicalMNS"});
    };
    foreign_easyconfig(site, "GCCcore", "easyblock = 'Bundle'\nmoduleclass = 'compiler'");
    const std::string needs = "dependencies = [('lib', '1', '', SYSTEM)]", top = on_core("top", needs);
    foreign_easyconfig(site, "lib", "easyblock = 'Bundle'");
    CHECK(check(top).status == 0);

    const std::string namesake = on_core("lib", "build" + needs);
    foreign_easyconfig(site, "lib", "easyblock = 'Bundle'");
    CHECK(check(namesake).status == 0);
    const Ran ran = check(top);
    CHECK(ran.status == 1);
    CHECK_THAT(ran.output, has("in place of Core/lib/1") && has("[shadowed-dependency]"));
}
