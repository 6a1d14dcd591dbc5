// Modules and EasyBuild's installs are written here as it lays them out. Lmod is the real one, but `logger` is a
// stand-in that writes a line as rsyslog does.

#include "store/record.hpp"
#include "support/site.hpp"
#include "tree/usage_log.hpp"

#include <sys/stat.h>
#include <utime.h>

#include <ctime>

namespace blocksmith::testing {
namespace {

std::string days_ago(int days) {
    return tree::day_text(tree::day_of(std::time(nullptr)) - days);
}

struct Built {
    Strings loads;
    Strings tools;
    std::string toolchain = "system";
    std::string moduleclass = "lib";
    int age = 400;
};

void write_module(const Site& site, const std::string& module, const Built& built) {
    std::string text = "local root = \"" + site.installed(module) + "\"\n";
    for (const std::string& load : built.loads) text.append("depends_on(\"").append(load).append("\")\n");
    write_file(site.module_file(module), text);
    write_file(site.installed(module + "/data"), std::string(1024, 'x'));
}

void ours(const Site& site, const std::string& module, const Built& built = {}) {
    write_module(site, module, built);
    store::write_record({site.prefix() + "/software", site.installed(module)},
                        {.module = module,
                         .toolchain = built.toolchain,
                         .moduleclass = built.moduleclass,
                         .installed = days_ago(built.age) + "T12:00:00Z",
                         .dependencies = built.loads,
                         .builddependencies = built.tools});
}

/// Its tools are given as the easyconfig spells them.
void easybuilds(const Site& site, const std::string& module, const Built& built = {}) {
    write_module(site, module, built);
    const std::string kept = site.installed(module + "/easybuild");
    write_file(
        kept + "/kept.eb",
        join({"name = '", parent_path(module), "'\nversion = '", split(base_name(module), '-').front(),
              "'\nhomepage = 'https://example.org'\ndescription = 'x'\ntoolchain = {'name': '",
              split(built.toolchain, '/').front(), "', 'version': '", base_name(built.toolchain),
              "'}\nbuilddependencies = [", join(built.tools, ", "), "]\nmoduleclass = '", built.moduleclass, "'\n"},
             ""));
    const std::time_t then = std::time(nullptr) - built.age * tree::seconds_a_day;
    const utimbuf times{then, then};
    utime(kept.c_str(), &times);
}

std::string load_line(const std::string& module, const std::string& path, int age) {
    return join({"Mar  3 10:00:00 login1 ModuleUsageTracking[7]: user=ada module=", module, " path=", path,
                 " host=login1 time=", std::to_string(std::time(nullptr) - age * tree::seconds_a_day), ".123456\n"},
                "");
}

/// Somebody loads `module` on each of these days.
std::string daily_loads(const Site& site, const std::string& module, int oldest, int newest = 0) {
    std::string text;
    for (int age = oldest; age >= newest; --age) text += load_line(module, site.module_file(module), age);
    return text;
}

Strings by_usage(const std::string& command, const Strings& more = {}) {
    Strings arguments{command, "--unused", "--usage", "usage.log*", "--since", days_ago(30)};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
}

Strings modules_in(const Value& result) {
    Strings modules;
    for (const Value& each : result["modules"].items()) modules.push_back(each["module"].as_text());
    return modules;
}

Strings chosen(const Site& site, Strings arguments) {
    arguments.emplace_back("--json");
    return modules_in(site.succeed(arguments).json());
}

TEST_CASE("list --unused gives what only served to build") {
    const Site site;
    ours(site, "GCCcore/1", {.moduleclass = "compiler"});
    ours(site, "GCC/1", {.loads = {"GCCcore/1"}});
    ours(site, "kit/1", {.moduleclass = "toolchain"});
    easybuilds(site, "make/4-GCCcore-1", {.loads = {"GCCcore/1", "guile/2"}, .toolchain = "GCCcore/1"});
    easybuilds(site, "make/4-GCCcore-2", {.toolchain = "GCCcore/2"});
    easybuilds(site, "make/4");
    easybuilds(site, "app/4-GCC-1", {{"GCC/1", "both/1"}, {"('make', '%(version)s')", "('both', '1')"}, "GCC/1"});
    for (const char* module : {"guile/2", "both/1", "cmake/3", "flex/1", "flex/2", "theirs/1"}) ours(site, module);
    ours(site, "other/1", {.tools = {"cmake/3", "kit/1", "flex/1", "theirs/1", "gone/1"}});
    write_file(site.module_file("site/1"), "load(\"flex\")\n");
    site.write("elsewhere/mine/1.lua", "depends_on(\"theirs/1\")\n");

    const Ran ran = site.shell("MODULEPATH=$PWD/elsewhere " + site.command_line({"list", "--unused", "--json"}));
    const Value result = ran.json();
    CHECK(modules_in(result) == Strings{"cmake/3", "guile/2", "make/4-GCCcore-1"});
    CHECK(result["modules"].items().at(2)["used_to_build"] == Strings{"app/4-GCC-1"});
    CHECK(result["bytes"] == 2048);
    CHECK(result["unmeasured"] == 1);
    CHECK(result["not_judged"] == Dict{{"flex/1", "site/1 loads flex, which may mean it"}});
    CHECK_THAT(site.succeed({"list", "--unused", "cmake"}).all(),
               has("USED TO BUILD") && has("other/1") && has("unused modules: 1, space to free: 1.0 KiB"));
}

TEST_CASE("list --unused reads what Lmod's tracking hook logs") {
    Site site("the prefix");
    for (const char* module : {"base/1", "idle/1", "app/2"}) ours(site, module);
    easybuilds(site, "app/1", {.loads = {"base/1"}});
    site.write("bin/logger", "#!/bin/sh\necho \"$(date -Iseconds) login1 $2: $(shift 4; echo \"$@\")\" >>usage.log\n");
    site.write("lmod/SitePackage.lua", R"(
        local lines = {}
        require("Hook").register("load", function(loaded)
            if mode() ~= "load" then return end
            table.insert(lines, ("user=%s module=%s path=%s host=%s time=%f"):format(
                "ada", loaded.modFullName, loaded.fn, require("posix").uname("%n"), epoch()))
        end)
        ExitHookA.register(function()
            for _, line in ipairs(lines) do os.execute("bin/logger -t ModuleUsageTracking -p local0.info " .. line) end
        end))");
    REQUIRE(site.shell("export LMOD_PACKAGE_PATH=$PWD/lmod; module load app/1 && module show idle/1").status == 0);
    const Value result =
        site.succeed({"list", "--unused", "--usage", "usage.log", "--since", days_ago(0), "--json"}).json();
    CHECK(modules_in(result) == Strings{"app/2", "idle/1"});
    CHECK_THAT(result["notes"].items().at(0).as_text(), has("the usage log has 2 loads"));
}

TEST_CASE("whatever may be in use is not unused") {
    const Site site;
    for (const char* module : {"daily/1", "base/1", "old/1", "mounted/1", "cut/1", "below/1", "Java/11.2", "lost/1",
                               "renamed/1", "rotated/1"})
        ours(site, module);
    ours(site, "app/1", {.loads = {"base/1"}});
    ours(site, "new/1", {.loads = {"below/1"}, .age = 3});
    easybuilds(site, "fresh/1", {.age = 3});
    easybuilds(site, "never/1");
    remove_tree(site.module_file("lost/1"));
    site.write("prefix/modules/all/Java/.modulerc.lua", "module_version(\"Java/11.2\", \"11\")\n");
    site.write("elsewhere/x/1.lua", read_file(site.module_file("renamed/1")));
    const auto line = [&](const std::string& module, int age) {
        return load_line(module, site.module_file(module), age);
    };
    site.write("usage.log.1", daily_loads(site, "daily/1", 40, 10) + line("old/1", 31) + line("rotated/1", 30));
    REQUIRE(site.shell("gzip usage.log.1 && touch usage.log.2.gz").status == 0);
    site.write("usage.log", daily_loads(site, "daily/1", 9) + line("app/1", 2) + line("Java/11.2", 2) +
                                "Mar  3 10:00:00 login1 kernel: module=never/1 is tainted\n" +
                                load_line("mounted/1", "/no/such/mount/mounted/1.lua", 2) +
                                load_line("x/1", site.path("elsewhere/x/1.lua"), 2) +
                                line("cut/1", 2).substr(0, line("cut/1", 2).size() - 12));
    const Ran ran = site.succeed(by_usage("list", {"--json"}));
    const Value result = ran.json();
    CHECK(modules_in(result) == Strings{"never/1", "old/1"});
    CHECK(result["modules"].items().at(1)["last_loaded"] == days_ago(31));
    CHECK(result["not_judged"] == Dict{{"cut/1", "the log has a load of it without a time"},
                                       {"fresh/1", "it was installed on " + days_ago(3)},
                                       {"lost/1", "it has no module, so its use is not logged"},
                                       {"new/1", "it was installed on " + days_ago(3)}});
    CHECK_THAT(ran.errors,
               has("1 line without a module or a time, such as " + site.path("usage.log:16")) && !has("warning"));
}

TEST_CASE("what a site's own module may need is not unused") {
    const Site site;
    for (const char* module :
         {"pre/1", "line/1", "joined/1", "usual/1", "path/1", "tcl/1", "var/1", "idle/1", "pre/2", "path/10", "twin/1"})
        ours(site, module);
    const std::string all = site.prefix() + "/modules/all/";
    write_file(all + "site/1.lua",
               "prereq('pre/1')\nif x then load(\"line/1\") end\nload(pathJoin(\"joined\", v))\n"
               "load(\"usual/default\")\n-- prereq('idle/1')\nprepend_path(\"PATH\", \"" +
                   site.installed("path/1/bin") + "\")\n");
    write_file(all + "site/2", "#%Module\nif { $x } { module load tcl/1 }\nmodule load var/$v\n");
    write_file(all + "twin/1", "#%Module\nset root " + site.installed("twin/1") + "\n");
    site.write("usage.log", daily_loads(site, "site/1", 30) + load_line("site/2", all + "site/2", 1));
    CHECK(chosen(site, by_usage("list")) == Strings{"idle/1", "path/10", "pre/2", "twin/1"});

    for (const std::string module : {"pre/1", "line/1", "joined/1", "usual/1", "path/1", "tcl/1", "var/1"}) {
        const Ran ran = site.blocksmith({"uninstall", module});
        CHECK(ran.status == 1);
        CHECK_THAT(ran.errors, has("[still-needed]") && has(module + ": site/"));
    }
    ours(site, "usual/2");
    site.succeed({"uninstall", "usual/1", "pre/2", "path/10", "--preview"});
}

TEST_CASE("in a hierarchy a load counts for its own level, and for the way there") {
    const Site site;
    const std::string all = site.prefix() + "/modules/all/";
    for (const std::string version : {"12", "13"}) {
        write_file(join({all, "Core/GCC/", version, ".lua"}, ""),
                   join({"prepend_path(\"MODULEPATH\", \"", all, "Compiler/GCC/", version, "\")\n"}, ""));
        write_file(join({all, "Compiler/GCC/", version, "/zlib/1.lua"}, ""), "whatis('zlib')\n");
    }
    site.write("usage.log", load_line("zlib/1", "/mounted/Compiler/GCC/13/zlib/1.lua", 0));
    CHECK(chosen(site, {"list", "--unused", "--usage", "usage.log", "--since", days_ago(0)}) ==
          Strings{"Compiler/GCC/12/zlib/1", "Core/GCC/12"});
}

TEST_CASE("a log that cannot tell is refused") {
    const Site site;
    ours(site, "daily/1");
    ours(site, "idle/1");
    const auto refusal = [&](const std::string& log) {
        site.write("usage.log", log);
        const Ran ran = site.blocksmith(by_usage("uninstall"));
        CHECK(ran.status != 0);
        CHECK(is_file(site.module_file("idle/1")));
        return ran.errors;
    };
    CHECK_THAT(site.blocksmith(by_usage("list")).errors, has("there is no usage log usage.log*"));
    CHECK_THAT(refusal(""), has("no load that can be read"));
    CHECK_THAT(refusal("ModuleUsageTracking: ada loads daily/1\n"), has("usage.log:1 lacks the module or the time"));
    CHECK_THAT(refusal(daily_loads(site, "daily/1", 29)), has("starts on " + days_ago(29)));
    CHECK_THAT(refusal(daily_loads(site, "daily/1", 40, 31)), has("ends on " + days_ago(31)));
    CHECK_THAT(refusal(daily_loads(site, "foreign/1", 40)), has("no load of any module of this prefix"));
    CHECK_THAT(refusal(daily_loads(site, "daily/1", 40, 20) + daily_loads(site, "daily/1", 12, 5)),
               has("[usage-gap]") && has("no load from " + days_ago(19) + " to " + days_ago(13)) &&
                   has("no load from " + days_ago(4) + " to " + days_ago(0)));
    CHECK_THAT(site.succeed(by_usage("list")).errors, has("warning: the usage log has no load from"));
    CHECK(chosen(site, by_usage("uninstall", {"--waive=usage-gap", "--preview"})) == Strings{"idle/1"});
    REQUIRE(site.shell("gzip <usage.log | head -c 100 >usage.log.1.gz").status == 0);
    CHECK_THAT(refusal(daily_loads(site, "daily/1", 40)), has("usage.log.1.gz: it is"));
    CHECK_THAT(site.blocksmith({"list", "--unused", "--usage", "usage.log", "--since", "2025-02-30"}).errors,
               has("--since takes a day"));
    CHECK_THAT(
        site.blocksmith({"list", "--unused", "--since", days_ago(1), "--usage", "usage.log", "usage.log.1.gz"}).errors,
        has("in quotes"));
}

TEST_CASE("uninstall --unused removes in order, and keeps what it must") {
    const Site site;
    for (const char* module : {"daily/1", "base/1", "below/1"}) ours(site, module);
    ours(site, "top/1", {.loads = {"base/1"}});
    easybuilds(site, "theirs/1", {.loads = {"below/1"}});
    site.write("usage.log", daily_loads(site, "daily/1", 30));
    CHECK(site.blocksmith(by_usage("uninstall", {"--with-dependents"})).status == 2);
    CHECK(site.blocksmith({"uninstall"}).status == 2);
    CHECK(chosen(site, by_usage("uninstall", {"base"})).empty());
    CHECK(chosen(site, by_usage("uninstall", {"--preview"})) == Strings{"top/1", "base/1"});
    const Value result = site.succeed(by_usage("uninstall", {"--json"})).json();
    CHECK(result["bytes"] == 2048);
    CHECK(result["kept"] == Dict{{"below/1", "it is needed by theirs/1"},
                                 {"theirs/1", "EasyBuild built it; 'blocksmith adopt' gives it a record"}});
    CHECK(chosen(site, {"list"}) == Strings{"below/1", "daily/1", "theirs/1"});
    site.succeed({"adopt", "theirs"});
    CHECK(site.succeed({"list", "theirs", "--json"}).json()["modules"].items().at(0)["adopted"] == true);
    CHECK(chosen(site, by_usage("uninstall")) == Strings{"theirs/1", "below/1"});
}

TEST_CASE("a generation is its toolchains, the subtoolchains of no other, and what they built") {
    const Site site;
    const auto install = GENERATE(&ours, &easybuilds);
    install(site, "GCCcore/10", {});
    install(site, "zlib/1-GCCcore-10", {.loads = {"GCCcore/10"}, .toolchain = "GCCcore/10"});
    install(site, "GCC/10", {.loads = {"GCCcore/10"}});
    install(site, "BLAS/1-GCC-10", {.loads = {"GCC/10"}, .toolchain = "GCC/10"});
    install(site, "MPI/1-GCC-10", {.loads = {"GCC/10"}, .toolchain = "GCC/10"});
    install(site, "gfbf/2021a", {.loads = {"BLAS/1-GCC-10"}, .moduleclass = "toolchain"});
    install(site, "foss/2021a", {.loads = {"BLAS/1-GCC-10", "MPI/1-GCC-10"}, .moduleclass = "toolchain"});
    install(site, "icc/21", {.loads = {"GCCcore/10"}});
    install(site, "intel/2021a", {.loads = {"icc/21"}, .moduleclass = "toolchain"});
    install(site, "app/1-foss-2021a", {.loads = {"foss/2021a", "zlib/1-GCCcore-10"}, .toolchain = "foss/2021a"});
    install(site, "mkl/1-icc-21", {.loads = {"icc/21"}, .toolchain = "icc/21"});
    install(site, "MATLAB/2021a", {});

    CHECK(chosen(site, {"list", "--generation", "foss/2021a"}) ==
          Strings{"app/1-foss-2021a", "BLAS/1-GCC-10", "foss/2021a", "GCC/10", "gfbf/2021a", "MPI/1-GCC-10"});
    CHECK_THAT(
        site.succeed({"list", "--generation", "foss/2021a"}).errors,
        has("GCCcore/10 and what was built with it are left out: it is also a subtoolchain of icc/21, intel/2021a"));
    CHECK_THAT(site.blocksmith({"list", "--generation", "2021b"}).errors, has("did you mean '2021a'"));
    if (install == &easybuilds) {
        CHECK_THAT(site.blocksmith({"uninstall", "--generation", "2021a"}).errors,
                   has("EasyBuild built 11 of the modules") && has("blocksmith adopt app/1-foss-2021a "));
        return;
    }
    ours(site, "viewer/1", {.loads = {"zlib/1-GCCcore-10"}});
    CHECK_THAT(site.blocksmith({"uninstall", "--generation", "2021a"}).errors,
               has("zlib/1-GCCcore-10 is needed by viewer/1"));
    const Strings order = chosen(site, {"uninstall", "--generation", "2021a", "--with-dependents"});
    CHECK(order.front() == "app/1-foss-2021a");
    CHECK(order.back() == "GCCcore/10");
    CHECK(chosen(site, {"list"}) == Strings{"MATLAB/2021a"});
}

TEST_CASE("Lmod shows a deprecation as it was typed, in Lua and in Tcl") {
    const Site site;
    easybuilds(site, "a/1");
    easybuilds(site, "a/2");
    const std::string tcl = site.prefix() + "/modules/all/b/1", lua = site.module_file("a/1");
    write_file(tcl, "#%Module\nsetenv B 1");
    chmod(lua.c_str(), 0644 | S_IWGRP);
    const std::string before = read_file(lua) + read_file(tcl);
    const std::string message = R"(Ask "us" \ $(touch x) `id` $HOME [exit 1] }{ ]===] ]] -- 100% é →\)";
    const Strings call{"deprecate", "a/1", "b", "--date", "2999-01-31", "--successor", "a/2", "--message", message};
    const std::string notice = " is deprecated, and will be removed on 2999-01-31. Use a/2 instead. " + message + "\n";

    CHECK_THAT(site.shell(site.command_line(call) + " --preview").output, has("on load: a/1" + notice));
    CHECK(read_file(lua) + read_file(tcl) == before);
    CHECK_THAT(site.blocksmith({"deprecate", "b", "--message", "🙂"}).errors, has("b/1 is in Tcl"));
    site.succeed({"deprecate", "a/1", "--message", "An earlier one"});
    site.succeed(call);
    const Ran loaded = site.shell("module load a/1 b/1 && echo $B && module purge && module whatis a/2 2>/dev/null");
    CHECK(loaded.output == "1\n");
    CHECK(loaded.errors == "a/1" + notice + "b/1" + notice);
    CHECK(site.succeed({"list", "b", "--json"}).json()["modules"].items().at(0)["deprecated"]["message"] == message);
    struct stat status {};
    stat(lua.c_str(), &status);
    CHECK((status.st_mode & 0777) == 0664);

    CHECK(chosen(site, {"deprecate", "--undo", "*"}) == Strings{"a/1", "b/1"});
    CHECK(read_file(lua) + read_file(tcl) == before);
}

TEST_CASE("a module's dependencies do not repeat its deprecation") {
    const Site site;
    ours(site, "base/1");
    ours(site, "other/1");
    ours(site, "top/1", {.loads = {"base/1"}});
    CHECK_THAT(site.succeed({"deprecate", "base", "other"}).output, has("still needed by top/1"));
    const std::string notice = " is deprecated, and will be removed.\n";
    CHECK(site.shell("module load top").errors == "base/1" + notice);
    site.succeed({"deprecate", "top"});
    CHECK(site.shell("module load top other").errors == "top/1" + notice + "other/1" + notice);
}

TEST_CASE("deprecate refuses what would mislead users") {
    const Site site;
    ours(site, "a/1");
    ours(site, "a/2");
    site.write("prefix/modules/all/a/.modulerc.lua", "module_version(\"a/1\", \"old\")\n");
    const auto refusal = [&](const std::string& words) {
        const Ran ran = site.blocksmith(split("deprecate " + words, ' '));
        CHECK(ran.status != 0);
        return ran.errors;
    };
    CHECK_THAT(refusal("a"), has("could mean several"));
    CHECK_THAT(refusal("a/old"), has("it is an alias of a/1"));
    CHECK_THAT(refusal("a/1 --successor a/3"), has("is not a module"));
    CHECK_THAT(refusal("a/1 --successor a/1"), has("among the modules to deprecate"));
    CHECK_THAT(refusal("a/1 --date soon"), has("--date takes a day"));
    CHECK_THAT(refusal("a/1 --message \x1b[2J"), has("control characters"));
    CHECK_THAT(read_file(site.module_file("a/1")), !has("eprecat"));
}

TEST_CASE("a deprecation outlives a rebuild, and leaves the install as it was built") {
    const Site site;
    const std::string recipe =
        site.recipe("a/1", "easyblock = 'Bundle'\npostinstallcmds = ['touch %(installdir)s/file']");
    site.succeed({"install", recipe});
    site.succeed({"deprecate", "a", "--date", "2999-01-31"});
    const std::string deprecated = read_file(site.module_file("a/1"));
    CHECK_THAT(site.succeed({"verify"}).output, has("a/1: passed"));
    CHECK_THAT(site.succeed({"plan", recipe}).output, has("installed") && !has("changed"));
    site.succeed({"install", recipe, "--rebuild"});
    CHECK(read_file(site.module_file("a/1")) == deprecated);
    CHECK_THAT(site.succeed({"install", recipe, "--rebuild", "--module-only"}).all(), !has("old module is kept"));
    CHECK(read_file(site.module_file("a/1")) == deprecated);
    CHECK_THAT(site.succeed({"uninstall", "a"}).errors, has("a/1 will be removed only on 2999-01-31"));
    site.succeed({"install", recipe});
    CHECK_THAT(read_file(site.module_file("a/1")), !has("eprecat"));
}

}  // namespace
}  // namespace blocksmith::testing
