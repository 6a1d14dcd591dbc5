#include "build_cache/cached_site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string patch_to(const std::string& word) {
    return "--- a/data\n+++ b/data\n@@ -1 +1 @@\n-one\n+" + word + "\n";
}

std::string rule_with(const std::string& value) {
    return "[[rule]]\nid = 'mine'\nwhy = 'A test'\nwhen.name = 'app'\nthen.environment.LEVEL = '" + value + "'\n";
}

/// A module that neither Blocksmith nor EasyBuild wrote.
void add_foreign_module(CachedSite& site, const std::string& module) {
    site.write("vendor/lib/libv.so", "one");
    site.write("modules/" + module + ".lua", "prepend_path('LIBRARY_PATH', '" + site.path("vendor/lib") + "')\n");
    site.environment["MODULEPATH"] = site.path("modules");
}

}  // namespace

TEST_CASE("a changed patch or source misses the cache") {
    CachedSite site;
    site.archive("app-1", {{"data", "one\n"}});
    site.write("fix.patch", patch_to("two"));
    const std::string app = site.recipe("app/1",
                                        "easyblock = 'Tarball'\nsources = ['app-1.tar.gz']\npatches = ['fix.patch']\n"
                                        "sanity_check_paths = { files = ['data'], dirs = [] }");
    site.publish({app});
    CHECK(site.outlook({app}) == "restored");
    site.write("fix.patch", patch_to("three"));
    CHECK(site.outlook({app}) == "the patch fix.patch differs");
    CHECK_THAT(site.succeed({"install", app}).output, has("installed app/1"));
    CHECK(read_file(site.installed("app/1/data")) == "three\n");

    site.empty_tree();
    site.write("fix.patch", patch_to("two"));
    site.archive("app-1", {{"data", "one\n"}, {"more", ""}});
    CHECK(site.outlook({app}) == "the source app-1.tar.gz differs");
}

TEST_CASE("a changed rule, flag or parameter misses the cache") {
    CachedSite site;
    site.environment["BLOCKSMITH_HOOKS"] = site.path("rules.toml");
    site.write("rules.toml", rule_with("1"));
    const std::string app = site.package("app");
    site.publish({app, "--parallel=2"});
    CHECK(site.outlook({app, "--parallel=1", "--buildpath=elsewhere"}) == "restored");
    CHECK_THAT(site.outlook({app, "--optarch=GENERIC"}), has("the processor is ") && has("there, and GENERIC here"));
    CHECK(site.outlook({app, "--minimal-build-env=CC:clang"}) == "it was built without the setting minimal-build-env");
    CHECK(site.outlook({app, "--disable-rules=mine"}) == "it was built with the rule mine");
    CHECK(site.outlook({app, "--waive=missing-library"}) == "it was built without the setting waive");
    site.succeed({"install", app, "--default-opt-level=opt"});
    CHECK(site.built() == "app");
    site.empty_tree();

    site.write("rules.toml", rule_with("2"));
    CHECK(site.outlook({app}) == "the rule mine differs");
    site.succeed({"install", app});
    CHECK(site.built() == "app");
    site.empty_tree();

    site.write("rules.toml", rule_with("1"));
    site.package("app", "# A comment");
    CHECK(site.outlook({app}) == "restored");
    site.package("app", "", "touch more");
    CHECK(site.outlook({app}) == "the parameter postinstallcmds differs");
}

TEST_CASE("a changed dependency misses the cache, also one that is only loaded in turn") {
    CachedSite site;
    site.package("base");
    site.package("lib", "dependencies = ['base/1']");
    const std::string app = site.package("app", "dependencies = ['lib/1']");
    site.publish({app});
    CHECK(site.outlook({app}) == "restored");
    site.succeed({"install", "lib-1.toml", "--robot"});
    CHECK(site.built().empty());
    CHECK(site.outlook({app}) == "restored");

    site.succeed({"install", site.package("base", "", "touch more"), "--rebuild"});
    CHECK(site.outlook({app}) == "the dependency base/1 differs");
    site.succeed({"install", app});
    CHECK(site.built() == "base app");
}

TEST_CASE("a dependency without a record counts by its module and its files") {
    CachedSite site;
    add_foreign_module(site, "vendor/1");
    const std::string app = site.package("app", "dependencies = ['vendor/1']");
    site.publish({app});
    CHECK(site.outlook({app}) == "restored");
    SECTION("a file") {
        site.write("vendor/lib/libv.so", "two");
    }
    SECTION("its module") {
        site.write("modules/vendor/1.lua", read_file(site.path("modules/vendor/1.lua")) + "setenv('FAST', '1')\n");
    }
    CHECK(site.outlook({app}) == "the dependency vendor/1 differs");
}

TEST_CASE("a dependency under another name counts as the module that it stands for") {
    CachedSite site;
    site.package("lib");
    site.recipe("lib/stable", "easyblock = 'ModuleRC'\ncheck_version = false\ndependencies = ['lib/1']");
    const std::string app = site.package("app", "dependencies = ['lib/stable']");
    site.publish({app});
    CHECK(site.outlook({app}) == "restored");
    CHECK_THAT(site.succeed({"install", app, "--robot"}).errors, has("3 packages: 3 restored"));
    CHECK(site.shell("module load app/1; echo $EBVERSIONLIB").output == "1\n");
    site.empty_tree();
    site.package("lib", "", "touch more");
    CHECK(site.outlook({app}) == "the dependency lib/1 differs");
}

TEST_CASE("an edited module of a dependency misses the cache") {
    CachedSite site;
    site.package("lib");
    const std::string app = site.package("app", "dependencies = ['lib/1']");
    site.publish({app});
    site.succeed({"install", "lib-1.toml"});
    write_file(site.module_file("lib/1"), read_file(site.module_file("lib/1")) + "setenv('FAST', '1')\n");
    CHECK(site.outlook({app}) == "the dependency lib/1 differs");
}

TEST_CASE("a variable that a recipe reads, or that a build keeps, is part of the key") {
    CachedSite site;
    site.write("app-1.eb",
               "import os\nname = 'app'\nversion = '1'\nhomepage = 'https://example.org'\ndescription = 'A test'\n"
               "toolchain = SYSTEM\neasyblock = 'Bundle'\nmodextravars = {'A': os.getenv('FLAVOUR')}\n");
    site.environment.insert({{"FLAVOUR", "a"}, {"KEPT", "a"}, {"BLOCKSMITH_KEEP_ENV", "KEPT"}, {"OTHER", "a"}});
    site.publish({"app-1.eb"});
    site.environment["OTHER"] = "b";
    CHECK(site.outlook({"app-1.eb"}) == "restored");
    site.environment["KEPT"] = "b";
    CHECK(site.outlook({"app-1.eb"}) == "the variable KEPT differs");
    site.environment["FLAVOUR"] = "b";
    CHECK_THAT(site.outlook({"app-1.eb"}), has("the variable FLAVOUR differs"));
}

TEST_CASE("what Python hooks do is part of the key, and their module is restored") {
    CachedSite site;
    const std::string hooks =
        "import os\ndef pre_configure_hook(self, *args, **kwargs):\n"
        "    self.cfg['modextravars'] = {'SITE': os.getenv('SITE')}\n";
    site.write("hooks.py", hooks);
    site.environment.insert({{"SITE", "north"}, {"BLOCKSMITH_HOOKS", site.path("hooks.py")}});
    const std::string app = site.package("app");
    site.publish({app});
    CHECK_THAT(site.succeed({"install", app}).output, has("restored app/1"));
    CHECK_THAT(read_file(site.module_file("app/1")), has("north"));
    site.empty_tree();

    site.environment["SITE"] = "south";
    CHECK_THAT(site.outlook({app}), has("the step module differs"));
    site.environment["SITE"] = "north";
    site.write("hooks.py",
               hooks + "    if os.path.exists(self.builddir + '/x'):\n        os.remove(self.builddir + '/x')\n");
    CHECK(site.outlook({app}) == "the file of Python hooks differs");
    site.write("hooks.py", hooks + "    open(self.builddir + '/x').read()\n");
    CHECK(site.outlook({app}) == "only a build shows what pre_configure_hook does");
}

TEST_CASE("a build serves only its processor and its GPUs, and what is prebuilt serves all") {
    CachedSite site;
    add_foreign_module(site, "cuda/12");
    const std::string app = site.package("app"), gpu = site.package("gpu", "dependencies = ['cuda/12']");
    const std::string tool = site.recipe("tool/1", "easyblock = 'Tarball'\n" + site.archive("tool-1", {{"data", ""}}) +
                                                       "sanity_check_paths = { files = ['data'], dirs = [] }");
    site.publish({app, gpu, tool, "--cuda-compute-capabilities=8.0"});
    CHECK(site.outlook({app, "--cuda-compute-capabilities=9.0"}) == "restored");
    CHECK(site.outlook({gpu, "--cuda-compute-capabilities=9.0"}) ==
          "the list of cuda-compute-capabilities is 8.0 there, and 9.0 here");

    Value profile = site.succeed({"host", "--json"}).json();
    const std::string arch = profile["cpu"]["arch"].as_text();
    profile.set("cpu", Dict{{"arch", arch}, {"microarchitecture", arch}});
    site.write("oldest.json", to_json(profile));
    CHECK_THAT(site.outlook({app, "--host=oldest.json"}), has("there, and " + arch + " here"));
    CHECK(site.outlook({tool, "--host=oldest.json"}) == "restored");

    // A build for any processor may still have looked at its own.
    site.publish({app, "--optarch=GENERIC"});
    CHECK(site.outlook({app, "--optarch=GENERIC"}) == "restored");
    CHECK(site.outlook({app, "--optarch=GENERIC", "--host=oldest.json"}) != "restored");
}

TEST_CASE("a build that left its tests out serves only those who would too") {
    CachedSite site;
    const std::string app = site.package("app");
    site.publish({app, "--skip-test-step"});
    CHECK(site.outlook({app}) == "it was built with --skip-test-step");
    CHECK(site.outlook({app, "--skip-test-step"}) == "restored");
    site.publish({app});
    site.publish({app, "--skip-test-step", "--rebuild"});
    CHECK(site.outlook({app}) == "restored");
    CHECK(site.outlook({app, "--rebuild"}) == "--rebuild was given");
}

TEST_CASE("a build that was resumed has no key") {
    CachedSite site;
    const std::string app = site.package("app", "", "test -e " + site.path("mended"));
    CHECK(site.blocksmith({"install", app}).status == 1);
    site.write("mended", "");
    CHECK_THAT(site.succeed({"install", app, "--resume", "--cache-signing-key=site.key"}).errors,
               has("app/1 is not pushed: it has no cache key, since its build was resumed [cache-not-pushed]"));
}

TEST_CASE("a shipped easyblock or script of another commit misses the cache") {
    CachedSite site;
    const std::string app = site.package("app");
    site.publish({app});
    const auto plan_after = [&](const std::string& script) {
        const Ran ran = site.shell("set -e; " + script + "; copy/bin/blocksmith plan " + app + " --prefix prefix");
        INFO(ran.all());
        REQUIRE(ran.status == 0);
        return ran.output;
    };
    CHECK_THAT(plan_after("mkdir -p copy/{bin,lib/blocksmith/plugins}; built=" + shell_quote(build_path("")) +
                          "; cp $built/bin/blocksmith copy/bin; cp -rL $built/share copy; "
                          "cp $built/lib/blocksmith/plugins/generic.so copy/lib/blocksmith/plugins"),
               has("would be restored"));
    CHECK_THAT(plan_after("echo >> copy/lib/blocksmith/plugins/generic.so"),
               has("the shipped plugin generic.so differs"));
    CHECK_THAT(plan_after("echo >> copy/share/blocksmith/configs/scripts/pip-check"),
               has("the set of shipped scripts differs"));
}
