#include "support/site.hpp"
#include "support/skipping.hpp"

#include <fmt/core.h>

#include <unistd.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string easyconfig_of(const std::string& name, const std::string& rest = {}) {
    return fmt::format(
        "easyblock = 'Bundle'\nname = '{}'\nversion = '1'\nhomepage = 'https://example.org'\ndescription = 'A test'\n"
        "toolchain = SYSTEM\nmoduleclass = 'tools'\n"
        "postinstallcmds = ['mkdir -p %(installdir)s/bin && echo ours > %(installdir)s/bin/tool']\n{}\n",
        name, rest);
}

/// Stands in for a tree of EasyBuild's, with the files that it leaves. tests/real_builds adopts a real one.
struct EasyBuildSite : Site {
    struct Built {
        std::string rest;    ///< of the easyconfig
        std::string module;  ///< NAME/1.lua if empty
        Strings loads;
    };

    /// Version 1, with its easyconfig also among the site's recipes.
    void built(const std::string& name, const Built& how = {}) const {
        const std::string root = installed(name + "/1"), module = how.module.empty() ? name + "/1.lua" : how.module;
        const bool is_lua = module.ends_with(".lua");
        write(name + "-1.eb", easyconfig_of(name, how.rest));
        write_file(root + "/bin/tool", "theirs\n");
        REQUIRE(shell("touch -d 2020-01-01 " + root + "/bin/tool").status == 0);
        for (const char* directory : {"/easybuild/", "/easybuild/reprod/"})
            write_file(join({root, directory, name, "-1.eb"}, ""), easyconfig_of(name, how.rest));
        write_file(root + "/easybuild/easybuild-" + name + "-1-20200615.120000.log", "done\n");
        std::string text = is_lua ? "local root = \"" + root + "\"\n" : "#%Module\nset root " + root + "\n";
        text += is_lua ? "setenv('ROOT', root)\n" : "setenv ROOT $root\n";
        for (const std::string& load : how.loads)
            text += is_lua ? fmt::format("depends_on(\"{}\")\n", load) : fmt::format("module load {}\n", load);
        write_file(prefix() + "/modules/all/" + module, text);
    }

    Value record(const std::string& name) const {
        return parse_json(read_file(installed(name + "/1/.blocksmith/record.json")));
    }
    Value adopt(Strings arguments) const {
        arguments.insert(arguments.begin(), {"adopt", "--json"});
        return blocksmith(arguments).json()["modules"];
    }
    Value planned(const Strings& arguments) const {
        Strings call{"plan", "--json"};
        call.insert(call.end(), arguments.begin(), arguments.end());
        return succeed(call).json()["modules"].items().back();
    }
    /// All but the records.
    std::string listing() const {
        return shell(
                   "cd prefix && find . -path '*/1/.blocksmith' -prune -o -type d -printf '%p %m %U\\n' "
                   "-o -printf '%p %m %U %s %T@\\n' | sort")
            .output;
    }
};

}  // namespace

TEST_CASE("adopt shows what it would do, and then adds nothing but a record") {
    const EasyBuildSite site;
    site.built("tool");
    site.built("base", {"sanity_check_paths = {'files': ['bin/tool'], 'dirs': [('nil', 'bin')]}\n"
                        "sanity_check_commands = ['grep -q theirs $ROOT/bin/tool', '%(mpi_cmd_prefix)s x']"});
    site.built("app", {"dependencies = [('base', '1')]\nbuilddependencies = [('tool', '1')]", "", {"base/1"}});
    site.write("prefix/modules/all/own/1.lua", "setenv('A', 'b')\n");
    const std::string before = site.listing();

    CHECK_THAT(site.succeed({"adopt", "--all", "--preview"}).all(),
               has("app/1\n  write " + site.installed("app/1/.blocksmith")) && has("3 adoptable, 1 skipped"));
    CHECK_FALSE(path_exists(site.installed("app/1/.blocksmith")));
    CHECK_THAT(site.succeed({"adopt", "--all"}).errors, has("4 modules: 3 adopted, 1 skipped"));
    CHECK(site.listing() == before);
    const Value record = site.record("app");
    CHECK(record["format"] == 1);
    CHECK(record["adopted"]["time"].truthy());
    CHECK(record["installed"].as_text().starts_with("2020-06-1"));
    CHECK(record["dependencies"].texts() == Strings{"base/1"});
    CHECK(record["builddependencies"].texts() == Strings{"tool/1"});
    CHECK(site.succeed({"list", "app", "--json"}).json()["modules"].items().at(0)["bytes"] == record["bytes"]);

    CHECK_THAT(site.succeed({"verify"}).output,
               has("base/1: passed") && has("sanity check: 3 passed") && has("only its build knew %(mpi_cmd_prefix)s"));
    write_file(site.installed("base/1/bin/tool"), "broken\n");
    CHECK_THAT(site.succeed({"adopt", "base"}).output, has("skipped, it is adopted already"));
    CHECK_THAT(site.blocksmith({"verify", "base"}).output, has("changed bin/tool") && has("failed: 'grep -q theirs"));
    site.succeed({"adopt", "base", "--again"});
    site.succeed({"verify", "base", "--files-only"});

    CHECK(site.blocksmith({"adopt", "own/1"}).status == 1);
    CHECK(site.blocksmith({"adopt"}).status == 2);
    CHECK(site.blocksmith({"adopt", "--all", "app"}).status == 2);
}

TEST_CASE("plan notices what changed after an adoption, and nothing else") {
    const EasyBuildSite site;
    site.built("app", {"patches = ['fix.patch']"});
    site.write("fix.patch", "old\n");
    write_file(site.installed("app/1/easybuild/fix.patch"), "old\n");
    const char* rule =
        "[[rule]]\nid = 'flags'\nwhy = 'Speed'\nwhen = { name = 'app' }\nthen = { set.configopts = '-x' }";
    site.write("rules.toml", rule);
    CHECK_THAT(site.succeed({"adopt", "app", "--hooks=rules.toml"}).output, has("note: the rule flags applies"));
    CHECK_FALSE(site.record("app")["recipe"]["parameters"].as_dict().contains("configopts"));
    const auto changes = [&] { return site.planned({"app-1.eb", "--hooks=rules.toml"})["changes"].texts(); };
    CHECK(changes().empty());

    site.write("fix.patch", "new\n");
    CHECK(changes() == Strings{"the patch fix.patch changed"});
    site.write("fix.patch", "old\n");
    site.write("rules.toml", replace_all(rule, "-x", "-y"));
    CHECK(changes() == Strings{"the rule flags changed", "the parameter configopts changed"});
    site.write("rules.toml", rule);
    site.write("app-1.eb", easyconfig_of("app", "patches = ['fix.patch']\nbuildopts = 'V=1'"));
    CHECK(changes() == Strings{"the parameter buildopts was added"});
}

TEST_CASE("an install whose easyconfig cannot be read is adopted by its files and modules") {
    const EasyBuildSite site;
    site.built("base");
    site.built("tool");
    site.built("app", {"", "", {"base/1"}});
    remove_tree(site.installed("app/1/easybuild/reprod"));
    write_file(site.installed("app/1/easybuild/app-1.eb"), "name = = 'app'\n");
    write_file(site.installed("app/1/easybuild/app-1-easybuild-devel"),
               "load(\"base-1-easybuild-devel\")\nload(\"tool-1-easybuild-devel\")\n");
    const Value adoption = site.adopt({"app"}).items().at(0);
    CHECK(adoption["status"] == "adopted");
    CHECK_THAT(adoption["notes"].texts().at(0), has("only its files and its module") && has("app-1.eb:1:"));
    CHECK(adoption["dependencies"].texts() == Strings{"base/1"});
    CHECK(adoption["builddependencies"].texts() == Strings{"tool/1"});
    site.succeed({"verify", "app"});
    CHECK(site.planned({"app-1.eb"})["changes"].texts() ==
          Strings{"the recipe differs from the easyconfig that EasyBuild kept"});
    site.succeed({"uninstall", "app"});
    CHECK_FALSE(path_exists(site.installed("app")));
}

TEST_CASE("the record has the extensions that a hook gave EasyBuild") {
    const EasyBuildSite site;
    site.built("app", {"exts_defaultclass = 'PythonPackage'\nexts_list = [('six', '1.0')]"});
    write_file(site.installed("app/1/easybuild/reprod/app-1.eb"),
               easyconfig_of("app", "exts_defaultclass = 'PythonPackage'\nexts_list = [('six', '1.1')]"));
    site.succeed({"adopt", "app"});
    CHECK(site.record("app")["extensions"].items().at(0)["version"] == "1.1");
    CHECK_THAT(read_file(site.installed("app/1/.blocksmith/sbom.spdx.json")), has("pkg:pypi/six@1.1"));
    site.write("osv/a.json", R"({"id": "TEST-1", "affected": [{"package": {"ecosystem": "PyPI", "name": "six"},
                                 "versions": ["1.1"]}]})");
    CHECK_THAT(site.blocksmith({"audit", "--advisories=osv"}).output, has("TEST-1"));
    CHECK(site.planned({"app-1.eb"})["state"] == "installed");
}

TEST_CASE("hidden, hierarchical and Tcl modules and aliases are adopted under their own names") {
    const EasyBuildSite site;
    site.built("base", {"", "Core/base/.1"});
    site.built("app", {"dependencies = [('base', '1')]", "Core/app/1", {"base/.1"}});
    write_file(site.installed("app/1/easybuild/Core-app-1-easybuild-devel"), "#%Module\n");
    site.write("prefix/modules/all/Core/a-wrapper/1.lua", "local root = \"" + site.installed("app/1") + "\"\n");
    write_file(site.installed("app/latest/easybuild/easybuild-app-latest-20200615.120000.log"), "done\n");
    site.write("prefix/modules/all/Core/app/.modulerc.lua", "module_version(\"app/1\", \"latest\")\n");
    CHECK_THAT(site.succeed({"adopt", "--all"}).all(),
               has("the module Core/a-wrapper/1 loads this install too") && has("3 modules: 3 adopted"));
    CHECK(site.record("app")["module"] == "Core/app/1");
    CHECK(site.record("app")["dependencies"].texts() == Strings{"Core/base/.1"});
    CHECK_THAT(site.succeed({"verify"}).output,
               has("Core/base/.1: passed") && has("Core/app/1: passed") && has("Core/app/latest: passed"));
    CHECK_THAT(site.succeed({"adopt", "a-wrapper"}).output, has("it is adopted as Core/app/1"));
    remove_tree(site.module_file("Core/a-wrapper/1"));
    site.succeed({"uninstall", "base/.1", "--with-dependents"});
    CHECK(site.shell("find prefix -type f").output.empty());
}

TEST_CASE("adopt keeps away from a build of EasyBuild's, and notices a later one") {
    const EasyBuildSite site;
    site.built("app");
    const std::string lock = site.installed(".locks/" + replace_all(site.installed("app/1"), "/", "_") + ".lock");
    make_directories(lock);
    CHECK_THAT(site.adopt({"--all"}).items().at(0)["why"].as_text(), has("it is being built"));
    CHECK_FALSE(path_exists(site.installed("app/1/.blocksmith")));
    remove_tree(lock);
    site.succeed({"adopt", "app"});

    // As after --skip.
    const std::string extended = easyconfig_of("app", "exts_list = [('more', '2')]");
    site.write("app-1.eb", extended);
    write_file(site.installed("app/1/lib/more"), "");
    for (const char* file : {"app-1.eb", "reprod/app-1.eb", "easybuild-app-1-20210615.120000.log"})
        write_file(site.installed("app/1/easybuild/") + file, extended);
    CHECK_THAT(site.blocksmith({"verify"}).output, has("EasyBuild has changed it since it was adopted"));
    CHECK(site.planned({"app-1.eb"})["state"] == "installed");
    CHECK_THAT(site.succeed({"adopt", "--all"}).output, has("  replace "));
    CHECK(site.record("app")["extensions"].items().at(0)["name"] == "more");
    site.succeed({"verify"});
}

TEST_CASE("what the site added before an adoption outlives a rebuild") {
    const EasyBuildSite site;
    site.built("app", {"sanity_check_paths = {'files': ['bin/tool'], 'dirs': []}"});
    REQUIRE(site.shell("cd prefix/software/app/1 && find easybuild -exec touch -d 2020-06-15 {} + && "
                       "mkdir etc && echo secret > etc/licence.key")
                .status == 0);
    CHECK(site.adopt({"app"}).items().at(0)["site_files"].texts() == Strings{"etc/licence.key"});
    site.succeed({"verify"});
    site.succeed({"install", site.installed("app/1/easybuild/app-1.eb"), "--rebuild"});
    CHECK(read_file(site.installed("app/1/bin/tool")) == "ours\n");
    CHECK(read_file(site.installed("app/1/etc/licence.key")) == "secret\n");
    CHECK_FALSE(path_exists(site.installed("app/1/easybuild")));
    CHECK_FALSE(site.record("app").as_dict().contains("adopted"));
    CHECK_THAT(site.succeed({"adopt", "app", "--again"}).output, has("Blocksmith built it"));
}

TEST_CASE("what the site added before an adoption outlives an uninstall") {
    const EasyBuildSite site;
    site.built("app");
    REQUIRE(site.shell("cd prefix/software/app/1 && find easybuild -exec touch -d 2020-06-15 {} + && "
                       "mkdir etc && echo secret > etc/licence.key")
                .status == 0);
    site.succeed({"adopt", "app"});
    CHECK(site.succeed({"list", "--json"}).json()["modules"].items().at(0)["adopted"] == true);
    CHECK_THAT(site.succeed({"uninstall", "app"}).output, has("etc/licence.key"));
    CHECK(site.shell("find prefix -type f").output == "prefix/software/app/1/etc/licence.key\n");
}

TEST_CASE("a key that was moved in with its old time outlives an uninstall") {
    const EasyBuildSite site;
    site.built("app");
    REQUIRE(site.shell("touch -d 2019-01-01 prefix/software/app/1/licence.key").status == 0);
    site.succeed({"adopt", "app"});
    // Only its ctime gives it away, and a test cannot set that.
    Value record = site.record("app"), adopted = record["adopted"];
    adopted.set("doubtful", Strings{"licence.key"});
    record.set("adopted", adopted);
    write_file(site.installed("app/1/.blocksmith/record.json"), to_json(record));
    site.succeed({"uninstall", "app"});
    CHECK(site.shell("find prefix -type f").output == "prefix/software/app/1/licence.key\n");
}

TEST_CASE("a read-only install stays so, and its record belongs to its owner") {
    if (geteuid() != 0) return skip("this needs root");
    EasyBuildSite site;
    for (const char* name : {"own", "other", "private"}) site.built(name);
    // A copy, since the build may lie where nobody cannot read.
    REQUIRE(site.shell("mkdir copy && cp -rL " + shell_quote(build_path("")) +
                       "/{bin,lib,share} copy && chmod -R a+rX . && chown -R nobody:nogroup prefix home && "
                       "cd prefix/software && chown -R daemon other && chmod -R a-w,o= private/1 && chmod -R a-w own/1")
                .status == 0);
    site.environment.erase("XDG_CACHE_HOME");
    const std::string before = site.listing();
    const Ran by_root = site.blocksmith({"adopt", "own"});
    CHECK(by_root.status == 1);
    CHECK_THAT(by_root.all(), has("own/1: failed") && has("its owner can adopt it"));
    const Ran ran = site.shell(
        "setpriv --reuid=65534 --regid=65534 --clear-groups " +
        replace_all(site.command_line({"adopt", "own", "other", "private"}), build_path("bin"), site.path("copy/bin")));
    CHECK(ran.status == 1);
    CHECK_THAT(ran.all(), has("adopted own/1") && has("other/1: failed") && has("its owner can adopt it"));
    CHECK(site.listing() == before);
    CHECK(site.shell("cd prefix/software && stat -c '%a %U' {own,private}/1/.blocksmith{,/record.json}").output ==
          "555 nobody\n444 nobody\n550 nobody\n440 nobody\n");
}

TEST_CASE("a package that is passed to EasyBuild is adopted at once") {
    EasyBuildSite site;
    site.write("eb", R"sh(#!/bin/bash
# A stand-in for EasyBuild.
prefix=$(dirname "$0")/prefix
root=$prefix/software/app/1
mkdir -p "$root/easybuild" "$prefix/modules/all/app"
echo theirs > "$root/tool"
cp "$1" "$root/easybuild"
echo done > "$root/easybuild/easybuild-app-1-$(date +%Y%m%d.%H%M%S).log"
echo "local root = \"$root\"" > "$prefix/modules/all/app/1.lua"
)sh");
    const std::string text = replace_all(easyconfig_of("app"), "Bundle", "Unheard");
    site.write("app-1.eb", text);
    const Strings install{"install", "app-1.eb", "--fallback-to-easybuild", "--easybuild-command=" + site.path("eb"),
                          "--rebuild"};
    site.succeed(install);
    write_file(site.installed("app/1/licence.key"), "secret\n");
    site.succeed(install);
    CHECK(is_file(site.installed("app/1/licence.key")));
    remove_tree(site.installed("app/1/licence.key"));
    const Value lineage = site.record("app")["lineage"];
    CHECK(lineage["id"].truthy());
    site.succeed({"adopt", "app", "--again"});
    CHECK(site.record("app")["lineage"] == lineage);
    CHECK(site.record("app")["adopted"]["time"].truthy());
    CHECK_THAT(site.succeed({"verify"}).output, has("app/1: passed"));
    CHECK(site.planned({"app-1.eb"})["state"] == "installed");
    site.write("app-1.eb", text + "buildopts = 'V=1'\n");
    CHECK(site.planned({"app-1.eb"})["state"] == "changed");
    site.succeed({"uninstall", "app"});
    CHECK_FALSE(path_exists(site.installed("app")));
}
