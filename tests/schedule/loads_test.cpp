#include "lmod/load.hpp"
#include "lmod/load_cache.hpp"
#include "lmod/modulefile.hpp"
#include "lmod/relocation.hpp"
#include "stack_site.hpp"

#include <set>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// Modules that note in a file each time that Lmod loads them.
struct Tree {
    void write(const std::string& tree, const std::string& name, const Strings& needs,
               const std::string& lua = {}) const {
        lmod::Module module{.family = name, .root = "/apps/" + name, .paths = {{"PATH", "bin"}}};
        for (const std::string& needed : needs) module.loads.push_back({needed + "/1", {}});
        module.lua = {"if mode() == 'load' then local f = io.open('" + folder / "loads" + "', 'a') f:write('" + name +
                          " ') f:close() end",
                      lua};
        write_file(folder / (tree + "/" + name + "/1.lua"), to_lua(module));
    }

    Environment install(const std::string& name, const Strings& needs, const std::string& lua = {}) const {
        write("trial", name, needs, lua);
        Environment loaded = cache.load_on_trial(name + "/1", folder / "trial", folder / "all");
        remove_tree(folder / "trial");
        write("all", name, needs, lua);
        return loaded;
    }

    /// Since the last call.
    std::string loads() const {
        const std::string text = try_read_file(folder / "loads").value_or("");
        remove_tree(folder / "loads");
        return std::string(trim(text));
    }

    void check_as_lmod(const Strings& modules) const {
        const Environment ours = cache.load(modules), real = lmod::load(program, modules, clean);
        for (const char* name : {"PATH", "MODULEPATH", "LOADEDMODULES", "_LMFILES_", "MARK"})
            CHECK(value_of(ours, name) == value_of(real, name));
        CHECK(value_of(lmod::unload_all(program, ours), "PATH") == clean.at("PATH"));
    }

    TemporaryDirectory folder;
    Environment clean{{"PATH", "/usr/bin:/bin"}, {"HOME", folder.path()}, {"MODULEPATH", folder / "all"}};
    std::string program = lmod::find_lmod(clean);
    lmod::LoadCache cache{program, folder.path(), clean};
};

}  // namespace

TEST_CASE("Lmod loads each module of a chain once") {
    const Tree tree;
    tree.install("a", {});
    tree.cache.load({"a/1"});
    tree.install("b", {"a"});
    tree.cache.load({"b/1"});
    CHECK(tree.install("c", {"b"}).at("PATH") == "/apps/c/bin:/apps/b/bin:/apps/a/bin:/usr/bin:/bin");
    CHECK(tree.loads() == "a b c");
    tree.check_as_lmod({"c/1"});
}

TEST_CASE("an install calls Lmod once for each package of a chain") {
    StackSite site;
    const std::string lmod = lmod::find_lmod(site.environment);
    site.write("bin/lmod", "#!/bin/bash\necho \"$*\" >> " + site.path("calls") + "\nexec " + lmod + " \"$@\"\n");
    site.environment["LMOD_CMD"] = site.path("bin/lmod");
    const std::string note = "echo $BLOCKSMITH_WORKER >> " + site.path("marks");
    site.bundle("a", note, "modextravars = { FROM_A = 'yes' }");
    site.bundle("b", "test $FROM_A = yes && " + note, "dependencies = ['a/1']");
    site.succeed({"install", "--robot", site.bundle("c", "test $FROM_A = yes && " + note, "dependencies = ['b/1']")});
    CHECK(read_file(site.path("calls")) == "bash load a/1\nbash load b/1\nbash load c/1\n");
    const Strings marks = split_words(read_file(site.path("marks")));
    CHECK(std::set(marks.begin(), marks.end()).size() == 3);
}

TEST_CASE("Lmod gives the same environment with the quick base64 as with its own") {
    const Tree tree;
    // Each length of padding, and the two digits that differ between alphabets.
    for (const std::string value : {"~~~??\u00e9", "~~~??\u00e9x", "~~~??\u00e9xx"}) {
        tree.write("all", "a", {}, "pushenv('MARK', '" + value + "') setenv('SEEN', os.getenv('LUA_INIT') or '')");
        tree.write("all", "b", {"a"}, "pushenv('MARK', 'b')");
        Environment plain = tree.clean;
        plain["LUA_INIT"] = "";
        plain = lmod::load(tree.program, {"b/1"}, plain);
        plain.erase("LUA_INIT");
        const Environment quick = lmod::load(tree.program, {"b/1"}, tree.clean);
        CHECK(quick == plain);
        CHECK(lmod::load(tree.program, {lmod::unloading("b"), "a/1"}, quick).at("MARK") == value);
    }
}

TEST_CASE("Lmod's bytecode is kept only while its source is the same") {
    Tree tree;
    tree.write("all", "a", {}, "setenv('MARK', site_mark())");
    tree.clean["LMOD_PACKAGE_PATH"] = tree.folder / "site";
    const std::string bytecode = tree.folder / "it's bytecode";
    make_directories(bytecode);
    const std::string package =
        "require('sandbox')\nsandbox_registration{site_mark = function() return mark or '0' end}\n";
    const auto load_with = [&](const std::string& start) {
        write_file(tree.folder / "site/SitePackage.lua", start + package);
        const Environment loaded = lmod::load(tree.program, {"a/1"}, tree.clean, bytecode);
        CHECK(loaded == lmod::load(tree.program, {"a/1"}, tree.clean));
        return loaded.at("MARK");
    };
    CHECK(load_with("local mark = '1'\n") == "1");
    const Strings entries = glob_paths(bytecode, "*SitePackage.lua");
    REQUIRE(entries.size() == 1);
    const std::string first = read_file(entries.front());
    CHECK(load_with("local mark = '2'\n") == "2");
    CHECK(load_with("local mark\n") == "0");

    SECTION("and is used then") {
        const std::string source = "local mark = '3'\n" + package;
        write_file(entries.front(), first + source + "\n" + std::to_string(source.size()));
        write_file(tree.folder / "site/SitePackage.lua", source);
        CHECK(lmod::load(tree.program, {"a/1"}, tree.clean, bytecode).at("MARK") == "1");
    }
    SECTION("an entry that is cut short or of another Lua is made again") {
        for (const std::string& damaged : {first.substr(0, first.size() / 2), "\x1bLua\x01" + first.substr(5)}) {
            write_file(entries.front(), damaged);
            CHECK(load_with("local mark = '1'\n") == "1");
            CHECK(read_file(entries.front()) == first);
        }
    }
    SECTION("a first line that is no Lua and a missing directory change nothing") {
        CHECK(load_with("#!/usr/bin/lua\nlocal mark = '4'\n") == "4");
        remove_tree(bytecode);
        CHECK(load_with("local mark = '5'\n") == "5");
    }
}

TEST_CASE("a command that a module runs sees only the arguments of the module command") {
    const Tree tree;
    tree.write("all", "a", {}, R"(execute{cmd = 'export SEEN="$*$LUA_INIT"', modeA = {'load'}})");
    CHECK(lmod::load(tree.program, {"a/1"}, tree.clean).at("SEEN") == "load a/1");
}

TEST_CASE("a load is not moved to a path that Lmod would encode with other digits") {
    Tree tree;
    const std::string trial = tree.folder / "trial";
    tree.write("trial", "a", {});
    tree.clean["MODULEPATH"].insert(0, trial + ":");
    const Environment loaded = lmod::load(tree.program, {"a/1"}, tree.clean);
    CHECK(lmod::relocated(loaded, trial, "/apps/all"));
    CHECK_FALSE(lmod::relocated(loaded, trial, "/apps/~~~"));
}

TEST_CASE("a reused load gives the order of paths that Lmod gives") {
    const Tree tree;
    tree.install("low", {});
    tree.install("high", {"low"});
    tree.check_as_lmod({"high/1", "low/1"});
    CHECK(tree.install("top", {"high", "low"}).at("PATH") ==
          "/apps/top/bin:/apps/high/bin:/apps/low/bin:/usr/bin:/bin");
    tree.install("tool", {});
    for (const Strings& modules : {Strings{"tool/1", "low/1"}, {"tool/1", "high/1"}, {"tool/1", "top/1"}})
        tree.check_as_lmod(modules);
}

TEST_CASE("no load is reused once a modulefile has changed or if it knows its own place") {
    const Tree tree;
    tree.install("a", {});
    tree.install("b", {"a"});
    tree.write("all", "a", {}, "setenv('MARK', 'new a')");
    CHECK(tree.cache.load({"b/1"}).at("MARK") == "new a");
    tree.install("c", {});
    tree.write("all", "c", {}, "setenv('MARK', 'new c')");
    CHECK(tree.cache.load({"c/1"}).at("MARK") == "new c");
    tree.install("d", {}, "setenv('MARK', myFileName())");
    CHECK(tree.cache.load({"d/1"}).at("MARK") == tree.folder / "all/d/1.lua");
}

TEST_CASE("a module that Lmod cannot load is not published although its dependencies were reused") {
    const StackSite site;
    site.bundle("a", "true", "modextravars = { FROM_A = 'yes' }");
    site.bundle("b", "test $FROM_A = yes", "dependencies = ['a/1']");
    const Ran ran = site.blocksmith(
        {"install", "--robot",
         site.bundle("c", "test $FROM_A = yes", "dependencies = ['b/1']\nmodluafooter = 'LmodError(\"broken\")'")});
    CHECK_THAT(ran.errors, has("c/1 failed in the step sanitycheck") && has("broken"));
    CHECK_FALSE(path_exists(site.module_file("c/1")));
}

TEST_CASE("no load is reused once Lmod would take another file") {
    Tree tree;
    tree.clean["MODULEPATH"] += ":" + tree.folder / "site";
    tree.cache = {tree.program, tree.folder.path(), tree.clean};
    tree.write("site", "a", {}, "setenv('MARK', 'site')");
    CHECK(tree.cache.load({"a/1"}).at("MARK") == "site");
    tree.write("all", "a", {}, "setenv('MARK', 'own')");
    CHECK(tree.cache.load({"a/1"}).at("MARK") == "own");

    CHECK(tree.cache.load({"a"}).at("MARK") == "own");
    write_file(tree.folder / "all/a/2.lua", "setenv('MARK', 'later')");
    CHECK(tree.cache.load({"a"}).at("MARK") == "later");

    tree.install("b", {}, "setenv('MARK', myFileName():match('([^/]*)/b/1.lua'))");
    CHECK(tree.cache.load({"b/1"}).at("MARK") == "all");
}

TEST_CASE("a reused load agrees with Lmod about handwritten modules and hierarchies") {
    const Tree tree;
    tree.install("low", {});
    write_file(tree.folder / "all/high/1.lua", "depends_on('low/1')\nprepend_path('PATH', '/apps/high/bin')");
    tree.write("all", "top", {"high", "low"});
    tree.cache.load({"high/1", "low/1"});
    tree.check_as_lmod({"top/1"});

    tree.write("all", "compiler", {}, "prepend_path('MODULEPATH', '" + tree.folder / "level" + "')");
    tree.write("all", "twin", {"low"});
    tree.write("level", "twin", {});
    tree.cache.load({"compiler/1", "low/1"});
    tree.check_as_lmod({"compiler/1", "twin/1"});
}

TEST_CASE("a failed load names an Lmod that is too old") {
    Site site;
    site.environment["LMOD_CMD"] = site.path("lmod");
    const auto errors_with = [&](const std::string& version) {
        site.write("lmod",
                   "#!/bin/sh\n# A stand-in for an Lmod that can load nothing.\n"
                   "echo 'Modules based on Lua: Version " +
                       version + "  2016-10-13' >&2\nexit 1\n");
        return site.blocksmith({"install", site.recipe("a/1", "easyblock = 'Bundle'")}).errors;
    };
    CHECK_THAT(errors_with("6.6"), has("this is Lmod 6.6, and Blocksmith needs 8.2 or later"));
    CHECK_THAT(errors_with("8.10"), has("Lmod cannot") && !has("8.2 or later"));
}
