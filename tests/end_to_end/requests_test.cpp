// What a site or a recipe asks for is applied, or nothing is built.

#include "support/site.hpp"

#include <fmt/core.h>

#include <unistd.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

constexpr const char* hooks = "--hooks=rules.toml";

std::string requested_bundle(const Site& site, const std::string& module, const std::string& more = "") {
    return site.recipe(module, "easyblock = 'Bundle'\n" + more);
}

void write_rule(const Site& site, const std::string& when, const std::string& then) {
    site.write(
        "rules.toml",
        fmt::format("[[rule]]\nid = 'ours'\nwhy = 'We need it'\nwhen = {{ {} }}\nthen = {{ {} }}\n", when, then));
}

/// What the call says; it must fail, and leave no module.
std::string refusal_of_request(const Site& site, const Strings& arguments, const std::string& module) {
    const Ran ran = site.blocksmith(arguments);
    INFO(ran.all());
    CHECK(ran.status != 0);
    CHECK_FALSE(path_exists(site.module_file(module)));
    return ran.all();
}

/// An easyconfig that installs src/a.txt, which holds "one" and "two".
std::string patched(const Site& site, const std::string& patches) {
    site.archive("p-1", {{"src/a.txt", "one\ntwo\n"}, {"README", "p\n"}});
    site.write("p-1.eb",
               "easyblock = 'Tarball'\nname = 'p'\nversion = '1'\nhomepage = 'https://example.org'\n"
               "description = 'A test'\ntoolchain = SYSTEM\nsources = ['p-1.tar.gz']\n"
               "sanity_check_paths = {'files': ['src/a.txt'], 'dirs': []}\npatches = " +
                   patches + "\n");
    return "p-1.eb";
}

}  // namespace

TEST_CASE("a shared dependency for which only one entry has a rule is a conflict") {
    const Site site;
    requested_bundle(site, "lib/1");
    for (const char* module : {"first/1", "second/1"}) requested_bundle(site, module, "dependencies = ['lib/1']");
    const std::string entries =
        "easyconfigs:\n  - first-1.toml\n  - second-1.toml:\n      options:\n        hooks: rules.toml\n";
    site.write("stack.yml", entries);
    write_rule(site, "name = 'lib'", "module_variables.FIXED = 'yes'");
    for (const char* command : {"install", "plan", "check"})
        CHECK_THAT(refusal_of_request(site, {command, "stack.yml", "--robot"}, "lib/1"),
                   has("differ in the rule ours"));
    site.succeed({"plan", "stack.yml", "--waive=entries-disagree"});

    site.write("chosen.yml", entries + "  - lib-1.toml:\n      options:\n        hooks: rules.toml\n");
    site.succeed({"plan", "chosen.yml"});
    site.write("misplaced.yml", "options:\n  hooks: rules.toml\neasyconfigs:\n  - lib-1.toml\n");
    CHECK_THAT(refusal_of_request(site, {"install", "misplaced.yml"}, "lib/1"), has("'options' has no effect here"));

    // Rules that leave the shared one alone are no conflict.
    write_rule(site, "name = 'second'", "module_variables.FIXED = 'yes'");
    CHECK_FALSE(contains(site.succeed({"install", "stack.yml", "--robot"}).errors, "entries-disagree"));
}

TEST_CASE("a near miss of a name in a rule is an error with the right spelling") {
    const Site site;
    requested_bundle(site, "libtool/1");
    const std::string recipe = requested_bundle(site, "OpenSSL/3",
                                                "dependencies = ['libtool/1']\nexts_defaultclass = 'Bundle'\n"
                                                "exts_list = [{ name = 'PyYAML', version = '1', nosource = true }]");
    for (const auto& [when, meant] :
         std::vector<std::pair<std::string, std::string>>{{"name = 'openssl'", "OpenSSL"},
                                                          {"name = 'openssl*'", "OpenSSL"},
                                                          {"name = 'OpenSLL'", "OpenSSL"},
                                                          {"name = 'OpenSSL/3'", "OpenSSL"},
                                                          {"name = 'OpenSSL-3.0'", "OpenSSL"},
                                                          {"name = 'pyyaml'", "PyYAML"},
                                                          {"extension = 'pyyaml'", "PyYAML"},
                                                          {"easyblock = 'Bundel'", "Bundle"},
                                                          {"toolchain = 'SYSTEM'", "system"},
                                                          {"not.toolchain = 'gcccore/12.3.0'", "GCCcore"},
                                                          {"dependency = 'Libtool'", "libtool"}}) {
        INFO(when);
        write_rule(site, when, "max_parallel = 1");
        const std::string said = refusal_of_request(site, {"install", recipe, "--robot", hooks}, "libtool/1");
        CHECK_THAT(said, has("rules.toml:4:") && has("did you mean '" + meant + "'?"));
        site.succeed({"check", recipe, hooks, "--waive=misspelt-name"});
    }
    write_rule(site, "name = 'OpenSSL'", "drop_dependencies = ['libtol']");
    CHECK_THAT(refusal_of_request(site, {"check", recipe, hooks}, "libtool/1"), has("did you mean 'libtool'?"));

    for (const char* when : {"name = 'unheard'", "name = ['openssl', 'OpenSSL']", "extension = 'openssl'",
                             "name = 'OpenMPI'", "easyblock = ['EB_GROMACS', 'OfAnotherSite']", "toolchain = 'GCC*'",
                             "extension = 'pyyaml', easyblock = 'RPackage'", "extension = 'pyyaml', name = 'R'"}) {
        INFO(when);
        write_rule(site, when, "max_parallel = 1");
        site.succeed({"check", recipe, hooks});
    }
}

TEST_CASE("a processor's feature may be written in capitals") {
    const Site site;
    write_rule(site, "cpu.features = 'AVX2'", "max_parallel = 1");
    CHECK(decision_on(site.explain(requested_bundle(site, "a/1"), {hooks, "--host=zen4-h100"}), "rule ours").truthy());
}

TEST_CASE("a rule's compute capabilities hold although the setting is given") {
    const Site site;
    const std::string recipe = requested_bundle(site, "a/1",
                                                "cuda_compute_capabilities = ['3.5']\n"
                                                "modextravars = { CC_LIST = '%(cuda_compute_capabilities)s' }");
    const auto module_with = [&](const std::string& when, const std::string& then) {
        write_rule(site, when, then);
        return site.explain(recipe, {hooks, "--cuda-compute-capabilities=7.0,8.0"})["modulefile"].as_text();
    };
    CHECK_THAT(module_with("name = 'a'", "set.cuda_compute_capabilities = ['9.0']"), has("\"CC_LIST\", \"9.0\""));
    CHECK_THAT(module_with("name = 'a'", "remove.cuda_compute_capabilities = '7.0'"), has("\"CC_LIST\", \"8.0\""));
    CHECK_THAT(module_with("name = 'b'", "set.cuda_compute_capabilities = ['9.0']"), has("\"CC_LIST\", \"7.0,8.0\""));
}

TEST_CASE("a condition does not see a dependency that is filtered") {
    const Site site;
    requested_bundle(site, "lib/1");
    const std::string recipe = requested_bundle(site, "a/1", "dependencies = ['lib/1']");
    write_rule(site, "dependency = 'lib'", "module_variables.MATCHED = 'yes'");
    CHECK_THAT(site.explain(recipe, {hooks, "--filter-deps=lib=2"})["modulefile"].as_text(), has("MATCHED"));
    CHECK_FALSE(contains(site.explain(recipe, {hooks, "--filter-deps=lib"})["modulefile"].as_text(), "MATCHED"));
}

TEST_CASE("a rule that would have no effect on the build is refused") {
    const Site site;
    const std::string recipe = requested_bundle(site, "a/1", "skipsteps = ['build']");
    for (const char* then : {"append.configopts = '--safe'", "set.toolchainopts.pic = true",
                             "set.modtclfooter = 'setenv A 1'", "after.build = ['true']"}) {
        INFO(then);
        write_rule(site, "name = 'a'", then);
        CHECK_THAT(refusal_of_request(site, {"install", recipe, hooks}, "a/1"), has("the rule ours cannot be applied"));
        site.succeed({"check", recipe, hooks, "--waive=rule-not-applied"});
    }
}

TEST_CASE("a rule does not drop an easyblock's default by adding to it") {
    const Site site;
    const std::string recipe = site.recipe("a/1", site.c_package("a", "1"));
    write_rule(site, "name = 'a'", "append.build_cmd = '-k'");
    CHECK_THAT(refusal_of_request(site, {"install", recipe, hooks}, "a/1"),
               has("the default of 'build_cmd', which is \"make\""));
    write_rule(site, "name = 'a'", "set.build_cmd = 'make', append.build_cmd = '-k'");
    CHECK_THAT(commands_in(site.explain(recipe, {hooks}), "build"), has("make -k"));
}

TEST_CASE("a rule's patch leaves the checksums of crates in their places") {
    const Site site;
    site.write("fix.patch", "");
    write_rule(site, "name = 'a'", "add_patches = [{ name = 'fix.patch', checksum = ['size', 0] }]");
    const std::string recipe =
        site.recipe("a/1", fmt::format("easyblock = 'Cargo'\nsources = ['a-1.tar.gz']\ncrates = [['b', '2']]\n"
                                       "builddependencies = ['Rust/1.80.0']\n"
                                       "checksums = [{{ 'a-1.tar.gz' = '{0}' }}, {{ 'b-2.tar.gz' = '{0}' }}]",
                                       std::string(64, '1')));
    CHECK_FALSE(contains(findings_in(site.explain(recipe, {hooks})), "warning no-checksum"));
}

TEST_CASE("a misspelt parameter of an extension is an error in a TOML recipe") {
    const Site site;
    const std::string recipe =
        requested_bundle(site, "a/1",
                         "exts_defaultclass = 'Tarball'\n"
                         "exts_list = [{ name = 'b', version = '1', nosource = true, patchs = ['x'] }]");
    CHECK_THAT(refusal_of_request(site, {"check", recipe}, "a/1"),
               has("error: extension b: 'patchs' is not a parameter"));
}

TEST_CASE("settings that cannot be read are an error") {
    const Site site;
    const std::string recipe = requested_bundle(site, "a/1");
    site.write("etc/blocksmith.d/site.toml", "hide-deps = ['M4']\n");
    site.write("etc/blocksmith/config.toml", "");
    site.write("etc/easybuild.d/site.cfg", "");
    site.write("private/recipes/README", "");
    const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override,-dac_read_search " : "";
    const auto without = [&](const std::string& folder, const std::string& option) {
        return site.shell(fmt::format("chmod 0 {0}; {1}{2}; status=$?; chmod 755 {0}; exit $status", folder, as_user,
                                      site.command_line({"check", recipe, "--robot-paths=private/recipes", option})));
    };
    for (const char* folder : {"etc", "etc/blocksmith", "etc/blocksmith.d", "etc/easybuild.d", "private"}) {
        INFO(folder);
        const Ran ran = without(folder, "--json");
        CHECK(ran.status == 2);
        CHECK_THAT(ran.errors, has("cannot read " + site.path(folder)) && has("[unreadable-settings]"));
    }
    CHECK(without("etc", "--waive=unreadable-settings").status == 0);
    CHECK(without("home", "--json").status == 0);

    REQUIRE(site.shell("rm -r etc/blocksmith.d && ln -s ../unmounted etc/blocksmith.d").status == 0);
    CHECK_THAT(refusal_of_request(site, {"install", recipe}, "a/1"), has("leads nowhere"));
}

TEST_CASE("what EasyBuild would misread in its settings is refused only if it counts") {
    Site site;
    const std::string recipe = requested_bundle(site, "a/1");
    const auto with = [&](const std::string& text, const std::string& option = "--json") {
        site.write("site.cfg", text);
        return site.blocksmith({"check", recipe, "--configfiles=site.cfg", option});
    };
    const auto is_refused = [](const Ran& ran, const std::string& id) {
        CHECK(ran.status == 2);
        CHECK_THAT(ran.errors, has("[" + id + "]"));
    };
    is_refused(with("[config]\nhide-deps = M4 # and more"), "ambiguous-setting");
    is_refused(with("[config]\noptarch = 'GENERIC'"), "ambiguous-setting");
    is_refused(with("[easybuild]\noptarch = GENERIC"), "unknown-setting");
    is_refused(with("[jobs]\ncores = 4"), "unknown-setting");
    for (const char* text : {"[config]\ngithub-user = me # the bot", "[config]\ntest-report-env-filter = '^SSH'",
                             "[config]\nmpi-cmd-template = ulimit -s unlimited ; srun %%(cmd)s", "[empty]",
                             "[wrapper]\nmail = root", "[old]\noptarch = xHost\n[config]\noptarch = GENERIC"}) {
        INFO(text);
        CHECK(with(text).status == 0);
    }
    CHECK(with("[config]\nhide-deps = M4 # and more", "--hide-deps=M4").status == 0);

    site.environment["EASYBUILD_DEBUG"] = site.environment["EASYBUILD_HIDDEN"] = "0";
    CHECK(with("[config]\ndebug = True").status == 0);
    site.environment["EASYBUILD_RPATH"] = "0";
    is_refused(with(""), "ignored-setting");
    CHECK(with("[config]\nrpath = False").status == 0);
    CHECK(with("", "--ignore-easybuild-options=rpath").status == 0);
}

TEST_CASE("a recipe is refused if a flag or a skipped step would not be as it is written") {
    const Site site;
    CHECK_THAT(refusal_of_request(site, {"install", patched(site, "[]\nkeepsymlinks = 'False'")}, "p/1"),
               has("[text-as-bool]"));
    CHECK_THAT(refusal_of_request(site, {"install", patched(site, "[]\nskipsteps = ['permissions']")}, "p/1"),
               has("[unskippable-step]"));
    site.succeed({"install", patched(site, "[]\nkeepsymlinks = 'True'\nskipsteps = ['configure', 'build', 'test']")});
}

TEST_CASE("an extension is not built by a generic easyblock in place of EasyBuild's") {
    const Site site;
    const auto with = [&](const std::string& options) {
        return requested_bundle(site, "a/1",
                                "exts_defaultclass = 'Tarball'\n"
                                "exts_list = [{ name = 'dm-reverb', version = '1', nosource = true" +
                                    options + " }]");
    };
    CHECK_THAT(
        refusal_of_request(site, {"install", with("")}, "a/1"),
        has("error: extension dm-reverb: EasyBuild builds it with EB_dm_minus_reverb") && has("nothing was built"));
    site.succeed({"check", with(""), "--waive=generic-easyblock"});
    site.succeed({"check", with(", easyblock = 'Tarball'")});
}

TEST_CASE("install refuses two versions of which an installed module loads one") {
    const Site site;
    const std::string mid = requested_bundle(site, "mid/1", "dependencies = ['lib/1.0']");
    site.succeed({"install", requested_bundle(site, "lib/1.0"), requested_bundle(site, "lib/2.0"), mid});
    const std::string top = requested_bundle(site, "top/1", "dependencies = ['mid/1', 'lib/2.0']");
    const auto both_refuse = [&] {
        for (const char* command : {"plan", "install"})
            CHECK_THAT(refusal_of_request(site, {command, top}, "top/1"), has("top/1 -> mid/1 -> lib/1.0"));
    };
    both_refuse();
    // What counts is how it was built, and not what its recipe says now.
    requested_bundle(site, "mid/1", "dependencies = ['lib/2.0']");
    both_refuse();
    requested_bundle(site, "mid/1", "dependencies = ['lib/1.0']");
    site.succeed({"install", mid, "--rebuild", "--disable-module-depends-on"});
    both_refuse();

    // An alias is the version that it stands for.
    site.succeed({"install", site.recipe("lib/1", "easyblock = 'ModuleRC'\ndependencies = ['lib/1.0']"),
                  requested_bundle(site, "other/1", "dependencies = ['lib/1']")});
    site.succeed({"install", requested_bundle(site, "fine/1", "dependencies = ['mid/1', 'other/1']")});
}

TEST_CASE("in a hierarchy a dependency is the one that was named and not its namesake") {
    const Site site;
    const char* hierarchical = "--module-naming-scheme=HierarchicalMNS";
    const auto on_core = [&](const std::string& name, const std::string& more) {
        std::string file = name + "-1-GCCcore-12.toml";
        rename_path(site.path(requested_bundle(site, name + "/1", "toolchain = 'GCCcore/12'\n" + more)),
                    site.path(file));
        return file;
    };
    requested_bundle(site, "GCCcore/12", "moduleclass = 'compiler'");
    on_core("lib", "");
    site.succeed({"install", on_core("tool", "dependencies = ['lib/1']"), "--robot", hierarchical});
    requested_bundle(site, "lib/1");
    const std::string named = "{ name = 'lib', version = '1', toolchain = 'system' }";
    const std::string is_named = "test $EBROOTLIB = " + site.installed("lib/1");
    const std::string check = "]\npostinstallcmds = ['" + is_named + "']";
    site.succeed({"install", on_core("built", "builddependencies = ['tool/1', " + named + check),
                  on_core("run", "dependencies = [" + named + check), "--robot", hierarchical});

    const Ran ran = site.shell("MODULEPATH=$MODULEPATH/Core; module load GCCcore run && " + is_named +
                               " && module unload run && echo $LOADEDMODULES");
    CHECK(ran.all() == "GCCcore/12\n");
    site.succeed({"verify", "run", hierarchical});
    CHECK_THAT(site.blocksmith({"uninstall", "Core/lib/1", "--yes", hierarchical}).errors, has("run/1"));
}

TEST_CASE("a diff with a directory is applied there") {
    const Site site;
    site.write("fix.diff", "--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
    site.write("notes.txt", "notes\n");
    site.succeed({"install", patched(site, "[('fix.diff', 'src'), ('notes.txt', 'src')]")});
    CHECK(read_file(site.installed("p/1/src/a.txt")) == "one\n2\n");
    CHECK(list_directory(site.installed("p/1/src")) == Strings{"a.txt", "notes.txt"});
}

TEST_CASE("a hunk with more lines than its header says is refused") {
    const Site site;
    const std::string recipe = patched(site, "['fix.patch']"), start = "--- src/a.txt\n+++ src/a.txt\n";
    for (const char* hunk : {"@@ -1,2 +1,3 @@\n one\n two\n+three\n+four\n", "@@ -1 +1 @@\n-one\n+1\n two\n+three\n"}) {
        site.write("fix.patch", start + hunk);
        CHECK_THAT(refusal_of_request(site, {"install", recipe}, "p/1"), has("line 7") && has("[overlong-hunk]"));
    }
    site.succeed({"install", recipe, "--waive=overlong-hunk"});

    site.write("fix.patch", "Why:\n- a reason\n---\n" + start + "@@ -1,2 +1,2 @@\n one\n-two\n+2\n-- \n2.39.5\n");
    site.succeed({"install", recipe, "--rebuild"});
    CHECK(read_file(site.installed("p/1/src/a.txt")) == "one\n2\n");
}

TEST_CASE("lists of options for several builds must be equally long") {
    const Site site;
    const auto with = [&](const std::string& more) {
        return site.recipe("a/1", site.c_package("a", "1") + "\nconfigopts = ['--x', '--y', '--z']\n" + more);
    };
    for (const char* more : {"buildopts = ['A=1', 'A=2']", "buildopts = ['A=1']"})
        CHECK_THAT(refusal_of_request(site, {"install", with(more)}, "a/1"),
                   has("'buildopts' has") && has("[unequal-lists]"));
    CHECK_THAT(refusal_of_request(site, {"check", with("builddependencies = [['b/1'], ['b/2']]")}, "a/1"),
               has("'builddependencies' has 2 items"));
    site.succeed({"check", with("buildopts = 'A=1'\ninstallopts = ['', '', 'B=1']")});
}
