#include "support/site.hpp"
#include "support/skipping.hpp"

#include <unistd.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string tree_package(const Site& site, const std::string& module, const std::string& rest = "") {
    return site.recipe(module, R"(easyblock = "Bundle"
        postinstallcmds = ["mkdir %(installdir)s/share && head -c 2048 /dev/zero >%(installdir)s/share/data"]
        moduleclass = "lib"
        )" + rest);
}

/// top/1 needs base/1, and was built with tool/1.
void install_stack(const Site& site) {
    site.succeed({"install", tree_package(site, "base/1"), tree_package(site, "tool/1"),
                  tree_package(site, "top/1", "dependencies = ['base/1']\nbuilddependencies = ['tool/1']")});
}

Value listed(const Site& site, const std::string& module) {
    return site.succeed({"list", "--json", module}).json()["modules"].items().at(0);
}

}  // namespace

TEST_CASE("list gives sizes and dependents whoever wrote the modules") {
    Site site;
    install_stack(site);
    site.write("prefix/modules/all/other/2",
               "#%Module\nset root " + site.installed("other/2") + "\nmodule load base/1\n");
    site.write("prefix/software/other/2/file", "12345");
    site.write("elsewhere/mine/1.lua", "depends_on(\"top\")\n");
    site.environment["MODULEPATH"] = site.path("elsewhere");

    CHECK(listed(site, "base")["dependents"] == Strings{"other/2", "top/1"});
    CHECK(listed(site, "base")["bytes"] == 2048);
    CHECK(listed(site, "tool/1")["dependents"] == List());
    CHECK(listed(site, "t*p/*")["dependents"] == Strings{site.path("elsewhere/mine/1.lua")});
    CHECK(listed(site, "other")["bytes"].is_none());
    CHECK(site.succeed({"list", "--json", "--measure", "other"}).json()["modules"].items().at(0)["bytes"] == 5);
    CHECK_THAT(site.succeed({"list"}).output, has("base/1   2.0 KiB") && has("by others"));
    CHECK_THAT(site.blocksmith({"list", "bsae"}).errors, has("did you mean 'base'"));
}

TEST_CASE("in a hierarchy a module needs what its own level shows") {
    const Site site;
    const std::string all = site.prefix() + "/modules/all/";
    for (const std::string version : {"12", "13"}) {
        const auto opens = [&](const std::string& level) {
            return "prepend_path(\"MODULEPATH\", \"" + join({all + "Compiler", level, version}, "/") + "\")\n";
        };
        write_file(join({all + "Core/GCCcore", version + ".lua"}, "/"), opens("GCCcore"));
        write_file(join({all + "Core/GCC", version + ".lua"}, "/"),
                   opens("GCC") + "load(\"GCCcore/" + version + "\")\n");
        write_file(join({all + "Compiler/GCCcore", version, "zlib/1.lua"}, "/"), "whatis('zlib')\n");
    }
    write_file(all + "Compiler/GCC/13/app/1.lua", "depends_on(\"zlib/1\")\n");
    CHECK(listed(site, "Compiler/GCCcore/13/zlib/1")["dependents"] == Strings{"Compiler/GCC/13/app/1"});
    CHECK(listed(site, "Compiler/GCCcore/12/zlib/1")["dependents"] == List());
    CHECK(listed(site, "GCC/13")["dependents"] == Strings{"Compiler/GCC/13/app/1"});
    CHECK(site.succeed({"verify", "--json", "app/1"}).json()["modules"].items().at(0)["problems"] == List());
}

TEST_CASE("uninstall refuses while another module needs it") {
    const Site site;
    install_stack(site);
    const Ran refused = site.blocksmith({"uninstall", "tool/1", "base/1"});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.errors, has("base/1 is needed by top/1"));
    CHECK(is_file(site.module_file("tool/1")));

    CHECK_THAT(site.succeed({"uninstall", "base/1", "--with-dependents", "--preview"}).output,
               has("remove " + site.installed("top/1")));
    CHECK(site.blocksmith({"verify"}).status == 0);

    const Value removed = site.succeed({"uninstall", "--json", "base/1", "tool", "top/1"}).json();
    CHECK(removed["modules"].items().at(0)["module"] == "top/1");
    CHECK(site.shell("find prefix/software prefix/modules/* -mindepth 1").output.empty());
}

TEST_CASE("uninstall removes only what a record owns") {
    const Site site;
    site.succeed({"install", tree_package(site, "base/1"), tree_package(site, "base/2")});
    site.write("prefix/software/base/1/share/licence.key", "secret");
    site.write("prefix/software/base/1/share/__pycache__/a.pyc", "");
    CHECK(site.blocksmith({"uninstall", "base"}).status == 2);
    CHECK_THAT(site.succeed({"uninstall", "base/1"}).output, has("no record owns it: share/licence.key"));
    CHECK(site.shell("cd prefix/software/base/1 && find . ! -type d").output == "./share/licence.key\n");
    CHECK_FALSE(path_exists(site.module_file("base/1")));
    CHECK(site.blocksmith({"verify", "base/2"}).status == 0);

    // A module of the site's own that points at our install.
    site.write("prefix/modules/all/alias/1.lua", "local root = \"" + site.installed("base/2") + "\"\n");
    const Ran foreign = site.blocksmith({"uninstall", "alias/1"});
    CHECK(foreign.status == 1);
    CHECK_THAT(foreign.errors, has("Blocksmith did not install alias/1") && !has(site.installed("base/2")));
    CHECK(is_file(site.installed("base/2/share/data")));
    CHECK_THAT(site.blocksmith({"uninstall", "base/2"}).errors, has("base/2 is needed by alias/1"));
}

TEST_CASE("uninstall says how to remove what EasyBuild built") {
    const Site site;
    site.write("prefix/software/a/1/easybuild/a-1.eb", "");
    site.write("prefix/modules/all/a/1.lua", "local root = \"" + site.installed("a/1") + "\"\n");
    site.write("prefix/modules/all/b/1.lua", "depends_on(\"a/1\")\n");
    CHECK_THAT(site.blocksmith({"uninstall", "a"}).errors, has("EasyBuild built a/1") && has("it is needed by b/1") &&
                                                               has("remove by hand " + site.module_file("a/1")) &&
                                                               has("and then " + site.installed("a/1")));
}

TEST_CASE("a backup of an install is no second install") {
    const Site site;
    site.succeed({"install", tree_package(site, "base/1")});
    site.succeed({"install", "--rebuild", tree_package(site, "base/1", "cleanupoldinstall = false")});
    REQUIRE(site.shell("cd prefix/software/base && cp -a 1 1.bak").status == 0);
    site.write("prefix/modules/all/base/1", "#%Module\nset root " + site.installed("base/1") + "\n");
    CHECK(site.succeed({"verify", "--json"}).json()["modules"].items().size() == 1);
    site.succeed({"uninstall", "base/1"});
    CHECK(site.succeed({"list", "--json"}).json()["modules"] == List());
    CHECK(glob_paths(site.installed("base"), "1.*/share/data").size() == 2);
}

TEST_CASE("a prefix is the same through any link") {
    const Site site;
    site.succeed({"install", tree_package(site, "base/1"), "--module-naming-scheme=HierarchicalMNS"});
    const std::string all = site.prefix() + "/modules/all/", module = all + "Core/base/1.lua";
    write_file(module, read_file(module) + "prepend_path(\"MODULEPATH\", \"" + all + "Compiler/base/1\")\n");
    write_file(all + "Compiler/base/1/app/1.lua", "whatis('app')\n");
    const std::string uninstall = shell_quote(build_path("bin/blocksmith")) + " uninstall base/1 --prefix=apps";
    CHECK_THAT(site.shell("ln -s prefix apps; " + uninstall).errors, has("is needed by Compiler/base/1/app/1"));
    remove_tree(all + "Compiler");
    CHECK(site.shell(uninstall).status == 0);
    CHECK(site.shell("find prefix ! -type d").output.empty());
}

TEST_CASE("uninstall removes the link to an install that lies in another tree") {
    const Site site;
    site.succeed({"install", tree_package(site, "base/1")});
    REQUIRE(
        site.shell("mv prefix/software/base/1 shared && ln -s $PWD/shared prefix/software/base/1 && touch shared/key")
            .status == 0);
    CHECK_THAT(site.succeed({"uninstall", "base/1"}).output, has("and keep " + real_path(site.path("shared"))));
    CHECK_FALSE(path_exists(site.installed("base")));
    CHECK(is_file(site.path("shared/share/data")));
}

TEST_CASE("uninstall leaves a module that has gone over to other software") {
    const Site site;
    site.succeed({"install", tree_package(site, "base/1"), "--module-naming-scheme=HierarchicalMNS"});
    site.write("prefix/modules/all/Core/base/1.lua", "local root = \"/opt/base\"\n");
    CHECK(site.succeed({"list", "--json"}).json()["modules"].items().at(0)["problem"] == "it has no modulefile");
    CHECK(site.blocksmith({"uninstall", "base/1"}).errors.ends_with("removed base/1\n"));
    CHECK_FALSE(path_exists(site.installed("base")));
    CHECK(is_file(site.module_file("Core/base/1")));
}

TEST_CASE("a module that loads an alias needs the alias and its target") {
    const Site site;
    const std::string rc_file = site.prefix() + "/modules/all/Java/.modulerc.lua";
    site.succeed({"install", tree_package(site, "Java/11.0.2"), tree_package(site, "Java/17.0.1"),
                  site.recipe("Java/17", "easyblock = 'ModuleRC'\ndependencies = ['Java/17.0.1']")});
    const std::string ours = read_file(rc_file);
    write_file(rc_file, ours + "module_version(\"Java/11.0.2\", \"11\")\n");
    site.write("prefix/modules/all/mvn/1.lua", "depends_on(\"Java/17\")\n");

    CHECK(listed(site, "Java/17")["dependents"] == Strings{"mvn/1"});
    CHECK(listed(site, "Java/17")["modulefile"] == rc_file);
    CHECK(listed(site, "Java/17.0.1")["dependents"] == Strings{"Java/17", "mvn/1"});
    CHECK(listed(site, "Java/11")["alias_of"] == "Java/11.0.2");
    CHECK_THAT(site.blocksmith({"uninstall", "Java/17"}).errors, has("Java/17 is needed by mvn/1"));
    CHECK_THAT(site.blocksmith({"uninstall", "Java/11.0.2"}).errors, has("Java/11.0.2 is needed by Java/11"));
    CHECK_THAT(site.blocksmith({"uninstall", "Java/11"}).errors, has("remove its line from " + rc_file));

    write_file(rc_file, ours);
    remove_tree(site.prefix() + "/modules/all/mvn");
    CHECK_THAT(site.succeed({"uninstall", "Java/*"}).output, has("remove its line from " + rc_file));
    CHECK(site.shell("find prefix/software prefix/modules/* -mindepth 1").output.empty());
}

TEST_CASE("uninstall leaves no link behind whatever the modules' directory is called") {
    for (const std::string suffix : {"all", "", "x86/all"}) {
        INFO(suffix);
        Site site;
        site.environment["BLOCKSMITH_SUFFIX_MODULES_PATH"] = suffix;
        site.succeed({"install", tree_package(site, "base/1"), "--set-default-module"});
        REQUIRE(is_file(join_path(site.prefix() + "/modules/" + suffix, "base/default")));
        // Among the modules themselves, Lmod would list a link as one more.
        REQUIRE(is_file(site.prefix() + "/modules/lib/base/default") == !suffix.empty());
        CHECK(site.succeed({"list", "--json"}).json()["modules"].items().size() == 1);
        site.write("home/.cache/lmod/spiderT.x86_64_Linux.lua", "-- stale");
        site.succeed({"uninstall", "base", "--update-modules-tool-cache"});
        CHECK(site.shell("find prefix/modules home/.cache/lmod ! -type d -o -name base").output.empty());
    }
}

TEST_CASE("an install stays while a module that Blocksmith wrote into another directory uses it") {
    const Site site;
    const std::string recipe = tree_package(site, "base/1"), second = site.prefix() + "/levels/all/Core/base/1.lua";
    site.succeed({"install", recipe});
    CHECK_THAT(site.blocksmith({"uninstall", "base/1", "--subdir-modules=levels"}).errors,
               has("base/1 is needed by " + site.module_file("base/1")));
    site.succeed(
        {"install", recipe, "--module-only", "--subdir-modules=levels", "--module-naming-scheme=HierarchicalMNS"});
    CHECK_THAT(site.blocksmith({"uninstall", "base/1"}).errors, has("base/1 is needed by " + second));
    site.succeed({"install", recipe, "--rebuild"});
    CHECK_THAT(site.blocksmith({"uninstall", "base/1"}).errors, has("base/1 is needed by " + second));
    remove_tree(second);
    site.succeed({"uninstall", "base/1"});
}

TEST_CASE("a colleague's install is replaced or removed whole or not touched") {
    const Site site;
    if (geteuid() != 0) {
        skip("this needs root");
        return;
    }
    // The colleague runs a copy, since the build may lie in a private folder such as /root.
    const std::string copy = "cp -rL " + shell_quote(build_path("")) + "/{bin,lib,share} copy";
    REQUIRE(site.shell("mkdir copy && " + copy + " && chmod -R g+rX copy && chmod 775 . home").status == 0);
    const std::string recipe = tree_package(site, "base/1");
    const auto as_colleague = [&](const Strings& arguments) {
        return site.shell("umask 002; chmod -R g+rwX home; setpriv --reuid=65534 --regid=0 --clear-groups " +
                          replace_all(site.command_line(arguments), build_path("bin"), site.path("copy/bin")));
    };
    site.succeed({"install", recipe, "--umask=002"});
    for (const Strings& arguments : {Strings{"install", recipe, "--rebuild"}, {"uninstall", "base/1"}})
        CHECK_THAT(as_colleague(arguments).errors, has("you may not remove " + site.installed("base/1")));
    CHECK(as_colleague({"verify"}).status == 0);

    site.succeed({"install", recipe, "--rebuild", "--umask=002", "--group=daemon"});
    CHECK_THAT(as_colleague({"list"}).errors, has("you may not read " + site.installed("base/1")));
    site.succeed({"install", recipe, "--rebuild", "--umask=002", "--group=", "--group-writable-installdir"});
    CHECK_THAT(as_colleague({"uninstall", "base/1"}).errors, has("removed base/1"));
}

TEST_CASE("clean removes old build directories of ours and no others") {
    const Site site;
    for (const std::string name : {"old", "new"})
        REQUIRE(
            site.blocksmith({"install", site.recipe(name + "/1", "easyblock = 'Bundle'\npostinstallcmds = ['false']")})
                .status == 1);
    site.write("prefix/build/theirs/1/system-system/file", "");
    REQUIRE(site.shell("find prefix/build/old prefix/build/theirs -exec touch -d '9 days ago' {} +").status == 0);
    REQUIRE(site.shell("find prefix/build/new/1/*.work -exec touch -d '9 days ago' {} +").status == 0);
    site.write("prefix/build/new/1/system-system/now-used-by-easybuild", "");

    CHECK_THAT(site.succeed({"clean", "--preview"}).output, has("would remove " + site.prefix() + "/build/old/1/"));
    CHECK(list_directory(site.prefix() + "/build") == Strings{"new", "old", "theirs"});
    CHECK_THAT(site.succeed({"clean"}).output, has("kept " + site.prefix() + "/build/new/1/"));
    CHECK(list_directory(site.prefix() + "/build") == Strings{"new", "theirs"});
    site.succeed({"clean", "--older-than=0"});
    CHECK(list_directory(site.prefix() + "/build") == Strings{"theirs"});
    CHECK(list_directory(site.prefix() + "/software").empty());
    CHECK(site.blocksmith({"clean", "--older-than=week"}).status == 2);
}

TEST_CASE("clean leaves a running build alone") {
    const Site site;
    const std::string clean = site.command_line({"clean", "--older-than=0"}) + " >" + site.path("cleaned");
    site.write("cleaner", "#!/bin/sh\n" + clean + "\n");
    site.succeed(
        {"install", site.recipe("a/1", "easyblock = 'Bundle'\npostinstallcmds = ['" + site.path("cleaner") + "']")});
    CHECK_THAT(read_file(site.path("cleaned")), has("a build is using it"));
}

TEST_CASE("each install has an SPDX document of its sources and dependencies") {
    const Site site;
    site.succeed({"install", tree_package(site, "base/1"),
                  site.recipe("hello/1.0", site.c_package("hello", "1.0") + "dependencies = ['base/1']")});
    const Value document = parse_json(read_file(site.installed("hello/1.0/.blocksmith/sbom.spdx.json")));
    CHECK(document["spdxVersion"] == "SPDX-2.3");
    const List& packages = document["packages"].items();
    REQUIRE(packages.size() == 4);
    CHECK(packages[0]["versionInfo"] == "1.0");
    CHECK(packages[1]["checksums"].items().at(0)["checksumValue"] ==
          site.shell("sha256sum hello-1.0.tar.gz").output.substr(0, 64));
    CHECK(packages[2]["name"] == "base");
    CHECK(packages[3]["name"] == "libc.so.6");
    const List& relationships = document["relationships"].items();
    CHECK(relationships.back()["relationshipType"] == "DYNAMIC_LINK");
    CHECK(relationships.at(relationships.size() - 2) == Value(Dict{{"spdxElementId", packages[0]["SPDXID"]},
                                                                   {"relationshipType", "DEPENDS_ON"},
                                                                   {"relatedSpdxElement", packages[2]["SPDXID"]}}));
}

TEST_CASE("the SPDX document follows a module that is written again") {
    const Site site;
    site.succeed({"install", tree_package(site, "base/1"), tree_package(site, "top/1")});
    site.succeed({"install", "--module-only", "--rebuild", tree_package(site, "top/1", "dependencies = ['base/1']")});
    CHECK_THAT(read_file(site.installed("top/1/.blocksmith/sbom.spdx.json")), has("The module base/1"));
}
