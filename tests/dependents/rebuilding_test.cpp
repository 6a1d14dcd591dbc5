#include "dependents/chain_site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Strings with_dependents(const std::string& operand, const Strings& more = {}) {
    Strings arguments{"install", operand, "--rebuild", "--with-dependents"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
}

/// low <- mid <- top
void install_chain(const ChainSite& site) {
    site.add("low", {});
    site.add("mid", {"low"});
    site.succeed({"install", "--robot", site.add("top", {"mid"})});
    site.built();
}

/// Leaves the record as 0.1.0 wrote it.
void drop_lineage(const Site& site, const std::string& module) {
    const std::string file = site.installed(module + "/.blocksmith/record.json");
    Dict record = parse_json(read_file(file)).as_dict();
    REQUIRE(record.contains("lineage"));
    record.erase("lineage");
    write_file(file, to_json(record));
}

/// A stand-in for a build of EasyBuild's: no record, but the easyconfig and a log in easybuild/.
void pose_as_easybuild(const Site& site, const std::string& name) {
    const std::string root = site.installed(name + "/1"), module = site.module_file(name + "/1");
    write_file(root + "/easybuild/" + name + "-1.eb", read_file(root + "/.blocksmith/" + name + "-1.eb"));
    write_file(root + "/easybuild/easybuild-" + name + "-1-20240101.120000.log", "a log");
    remove_tree(root + "/.blocksmith");
    write_file(module, replace_all(read_file(module), "Built with Blocksmith", "Built with EasyBuild version"));
}

}  // namespace

TEST_CASE("dependents are rebuilt in order, build-only ones too, and no others") {
    const ChainSite site;
    install_chain(site);
    site.add("other", {});
    site.succeed({"install", "--robot", site.add("user", {"+top", "other"})});
    site.built();
    site.add("low", {}, "patched");

    CHECK(site.planned("user/1", {"low-1.eb", "--with-dependents"})["rebuilt_because"].texts() ==
          Strings{"it was built with top/1"});
    CHECK(site.built().empty());
    CHECK_THAT(site.blocksmith({"install", "low-1.eb", "--with-dependents"}).errors, has("needs --rebuild"));
    CHECK_THAT(site.blocksmith(with_dependents("low-1.eb", {"--module-only"})).errors,
               has("--module-only does not go"));

    const Value report = site.succeed(with_dependents("low-1.eb", {"--json"})).json();
    CHECK(report["builds"].items().size() == 4);
    CHECK(site.built() == Strings{"low", "mid", "top", "user"});
    CHECK(site.value("user") == "user top mid patched other");
    CHECK(site.changes("user").empty());
}

TEST_CASE("an install is changed when a dependency was rebuilt differently, and only then") {
    const ChainSite site;
    install_chain(site);
    site.add("low", {}, "", "description = 'Better words'");
    site.succeed({"install", "--rebuild", "low-1.eb", "--parallel=1"});
    CHECK(site.changes("top").empty());

    site.succeed({"install", "--rebuild", "low-1.eb", "--optarch=GENERIC"});
    CHECK(site.changes("mid") == "the dependency low/1 was rebuilt differently");
    CHECK(site.planned("top/1", {"top-1.eb"})["state"] == "changed");
    site.succeed({"install", "--rebuild", "low-1.eb"});
    CHECK(site.changes("top").empty());

    site.succeed({"install", "--rebuild", site.add("low", {}, "patched"), "mid-1.eb"});
    CHECK(site.changes("mid").empty());
    CHECK_THAT(site.changes("top"), has("low/1") && has("mid/1"));
}

TEST_CASE("records of 0.1.0 and EasyBuild's installs are changed only for a reason") {
    const ChainSite site;
    install_chain(site);
    pose_as_easybuild(site, "low");
    drop_lineage(site, "mid/1");
    drop_lineage(site, "top/1");
    site.succeed({"install", site.add("new", {"low"})});
    site.succeed({"adopt", "low/1"});
    CHECK(site.changes("new").empty());
    CHECK(site.changes("top").empty());
    site.succeed({"install", "--rebuild", "low-1.eb", "mid-1.eb"});
    CHECK(site.changes("top").empty());
    site.succeed({"install", "--rebuild", site.add("low", {}, "patched")});
    CHECK(site.changes("top") == "the dependency low/1 was rebuilt differently");
}

TEST_CASE("a dependent is rebuilt as it was built, whatever became of its recipe") {
    const ChainSite site;
    site.add("low", {});
    site.write("recipes/note.txt", "first");
    site.succeed({"install", "--robot", "--optarch=GENERIC",
                  site.add("mid", {"low"}, "", "postinstallpatches = [('note.txt', '.')]")});
    site.succeed(
        {"install", "--hidden", "--try-software-version=2", "--try-amend=moduleclass=tools", site.add("top", {"mid"})});
    site.built();
    site.write("recipes/note.txt", "second");
    remove_tree(site.path("recipes/top-1.eb"));
    site.add("mid", {"low"}, "edited");

    CHECK(site.planned("mid/1", {"low/1", "--with-dependents"})["rebuilt_because"].texts() ==
          Strings{"it needs low/1", "from the recipe and patches that the install has kept", "with --optarch=GENERIC"});
    site.succeed(with_dependents(site.add("low", {}, "patched"), {"--set-default-module"}));
    CHECK(site.built() == Strings{"low", "mid", "top"});
    CHECK(read_file(site.installed("top/2/value")) == "top mid patched\n");
    CHECK(read_file(site.installed("mid/1/note.txt")) == "first");
    CHECK(list_directory(site.prefix() + "/modules/all/top") == Strings{".2.lua"});
    const Value record = parse_json(read_file(site.installed("mid/1/.blocksmith/record.json")));
    CHECK(record["lineage"]["settings"]["optarch"] == "GENERIC");
}

TEST_CASE("EasyBuild's installs are rebuilt from the easyconfigs in them") {
    const ChainSite site;
    site.add("low", {});
    site.add("mid", {"+low"});
    site.succeed({"install", "--robot", site.add("top", {"mid"})});
    for (const char* name : {"low", "mid", "top"}) pose_as_easybuild(site, name);
    write_file(site.installed("mid/1/easybuild/easybuild-mid-1-20240101.120000_test_report.md"),
               " * full configuration (includes defaults):\n```\n--disable-rpath\n--disable-skip-test-step\n"
               "--optarch='GENERIC'\n--prefix='/old'\n--trace\n````\n");
    if (GENERATE(false, true)) site.succeed({"adopt", "low/1", "mid/1", "top/1"});
    remove_tree(site.path("recipes"));
    site.built();
    CHECK(site.planned("mid/1", {"low/1", "--with-dependents"})["rebuilt_because"].items().back() ==
          "with --optarch=GENERIC --disable-rpath");
    site.succeed(with_dependents("low/1"));
    CHECK(site.built() == Strings{"low", "mid", "top"});
    CHECK(is_file(site.installed("top/1/.blocksmith/record.json")));
}

TEST_CASE("the options of a stack file's entry do not reach its dependents") {
    const ChainSite site;
    install_chain(site);
    drop_lineage(site, "mid/1");
    site.write("stack.yml", "easyconfigs:\n  - low-1.eb:\n      options:\n        optarch: GENERIC\n");
    site.succeed(with_dependents("stack.yml"));
    CHECK(site.built() == Strings{"low", "mid", "top"});
    const auto optarch = [&](const std::string& module) {
        const Value record = parse_json(read_file(site.installed(module + "/.blocksmith/record.json")));
        return record["lineage"]["settings"]["optarch"].text_or();
    };
    CHECK(optarch("low/1") == "GENERIC");
    CHECK(optarch("mid/1").empty());
}

TEST_CASE("a dependent keeps a default that the site has since switched off") {
    ChainSite site;
    install_chain(site);
    site.environment["BLOCKSMITH_RPATH"] = "false";
    CHECK(site.planned("mid/1", {"low-1.eb", "--with-dependents"})["rebuilt_because"].items().back() == "with --rpath");
}

TEST_CASE("dependents are rebuilt in a hierarchy, where a module has a short name too") {
    ChainSite site;
    site.environment["BLOCKSMITH_MODULE_NAMING_SCHEME"] = "HierarchicalMNS";
    install_chain(site);
    site.succeed(with_dependents("mid/1"));
    CHECK(site.built() == Strings{"mid", "top"});
}

TEST_CASE("what was built with a toolchain is its dependent") {
    const ChainSite site;
    site.add("GCCcore", {});
    site.add("app", {}, "", "toolchain = {'name': 'GCCcore', 'version': '1'}");
    site.succeed({"install", "--robot", "--hide-toolchains=GCCcore", "recipes/app-1.eb"});
    drop_lineage(site, "app/1-GCCcore-1");
    site.built();
    site.succeed(with_dependents("GCCcore/.1"));
    CHECK(site.built() == Strings{"GCCcore", "app"});
}

TEST_CASE("a dependent that cannot be built as it was stops the run before anything changes") {
    const ChainSite site;
    install_chain(site);
    const auto refusal = [&] {
        const Ran ran = site.blocksmith(with_dependents("low-1.eb"));
        CHECK(ran.status != 0);
        CHECK(site.built().empty());
        return ran.errors;
    };
    SECTION("its recipe is lost") {
        remove_tree(site.path("recipes/top-1.eb"));
        remove_tree(site.installed("top/1/.blocksmith/top-1.eb"));
        CHECK_THAT(refusal(), has("top/1 needs mid/1, but cannot be rebuilt") && has("top-1.eb is gone"));
        site.succeed(with_dependents("low-1.eb", {"--waive=dependent-not-rebuilt"}));
        CHECK(site.built() == Strings{"low", "mid"});
    }
    SECTION("a rule is no longer given") {
        site.write("rules.toml",
                   "[[rule]]\nid = 'flags'\nwhy = 'A test'\nwhen = { name = 'top' }\n"
                   "then = { environment = { V = '1' } }\n");
        site.succeed({"install", "--rebuild", "top-1.eb", "--hooks=rules.toml"});
        site.built();
        CHECK_THAT(refusal(), has("top/1 would not be built as it was: the rule flags no longer applies"));
    }
    SECTION("its source is gone") {
        site.succeed({"install", site.recipe("app/1", site.c_package("app", "1") + "dependencies = ['top/1']")});
        remove_tree(site.path("app-1.tar.gz"));
        CHECK_THAT(refusal(), has("nothing was rebuilt") && has("app-1.tar.gz"));
    }
    SECTION("its kept recipe lacks a secret") {
        site.succeed({"install", site.add("app", {"top"}, "", "buildopts = 'URL=https://me:opensesame@example.org'")});
        site.built();
        remove_tree(site.path("recipes/app-1.eb"));
        CHECK_THAT(refusal(), has("*** for a secret"));
    }
}

TEST_CASE("after a failure half way, plan shows what is left and --resume builds only that") {
    const ChainSite site;
    install_chain(site);
    site.write("break-top", "");
    CHECK(site.blocksmith(with_dependents(site.add("low", {}, "patched"))).status == 1);
    CHECK(site.built() == Strings{"low", "mid"});
    CHECK(site.value("top") == "top mid low");
    CHECK_THAT(site.changes("top"), has("mid/1 was rebuilt differently"));
    remove_tree(site.path("break-top"));
    site.succeed(with_dependents("low-1.eb", {"--resume"}));
    CHECK(site.built() == Strings{"top"});
    CHECK(site.value("top") == "top mid patched");
}

TEST_CASE("a dependent waits for what it reaches through an alias or a module of the site's") {
    const ChainSite site;
    site.add("low", {});
    site.succeed({"install", "--robot", site.add("mid", {"low"})});
    write_file(site.module_file("own/1"), "depends_on(\"mid/1\")\n");
    write_file(site.prefix() + "/modules/all/mid/.modulerc.lua", "module_version(\"mid/1\", \"stable\")\n");
    site.succeed({"install", site.add("a", {}, "", "dependencies = [('own/1', EXTERNAL_MODULE)]"),
                  site.add("b", {}, "", "dependencies = [('mid', 'stable')]")});
    site.built();
    site.write("break-mid", "");
    const Ran ran = site.blocksmith(with_dependents("low-1.eb", {"--keep-going"}));
    CHECK_THAT(ran.all(), has("own/1 needs mid/1, but cannot be rebuilt: it is only a module") && has("4 packages"));
    CHECK(site.built() == Strings{"low"});
}

TEST_CASE("install --only-deps installs what a recipe needs and not the recipe") {
    const ChainSite site;
    site.add("low", {});
    site.add("tool", {});
    site.add("mid", {"low"});
    site.add("top", {"mid", "+tool"}, "", "easyblock = 'NotWrittenYet'");
    CHECK(site.planned("top/1", {"top-1.eb", "--only-deps"}).is_none());
    CHECK_THAT(site.succeed({"plan", "--tree", "--only-deps", "top-1.eb"}).output, has("mid/1 (missing)\n`- low/1"));
    CHECK_THAT(site.blocksmith({"install", "--only-deps", "--rebuild", "top-1.eb"}).errors, has("does not go"));

    // One that is named, but that another needs, is a dependency too.
    site.succeed({"install", "--only-deps", "top-1.eb", "mid-1.eb"});
    CHECK(list_directory(site.prefix() + "/modules/all") == Strings{"low", "mid", "tool"});
    const Value again = site.succeed({"install", "--only-deps", "--json", "top-1.eb"}).json();
    CHECK(again["builds"].items().size() == 2);
    CHECK(site.built().size() == 3);
    CHECK(site.succeed({"install", "--only-deps", "--json", "low-1.eb"}).json()["builds"].items().empty());

    // An installed recipe may have lost a build dependency.
    site.succeed({"install", site.add("top", {"mid", "+tool"})});
    site.succeed({"uninstall", "--yes", "tool/1"});
    site.built();
    site.succeed({"install", "--only-deps", "top-1.eb"});
    CHECK(site.built() == Strings{"tool"});
}
