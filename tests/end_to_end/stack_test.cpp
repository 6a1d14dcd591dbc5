#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// A package that notes the GPU generations for which it is built.
std::string package(const Site& site, const std::string& name, const std::string& needs = {}) {
    return site.recipe(name + "/1",
                       "easyblock = 'Bundle'\ndependencies = [" + needs +
                           "]\npostinstallcmds = ['echo %(cuda_compute_capabilities)s > %(installdir)s/gpus']");
}

std::string gpus_of(const Site& site, const std::string& name) {
    return std::string(trim(read_file(site.installed(name + "/1/gpus"))));
}

std::string refusal_of(const Site& site, const std::string& yaml) {
    site.write("stack.yml", yaml);
    const Ran ran = site.blocksmith({"install", "stack.yml"});
    INFO(ran.all());
    CHECK(ran.status == 2);
    return ran.errors;
}

}  // namespace

TEST_CASE("the options of a stack's entry reach its packages and no others") {
    const Site site;
    package(site, "shared");
    package(site, "own");
    package(site, "named");
    package(site, "first", "'shared/1', 'own/1', 'named/1'");
    package(site, "second", "'shared/1', 'first/1'");
    site.write("stack.yml", R"(easyconfigs:
  - first-1:
      options:
        cuda-compute-capabilities: [8.0, 8.10]
        robot:
  - second-1.toml:
  - named-1:
      options: {cuda-compute-capabilities: 9.0}
)");
    Strings install{"install", "--easystack", "stack.yml", "--cuda-compute-capabilities=7.0"};
    CHECK_THAT(site.blocksmith(install).errors,
               has("stack.yml:6:5: error: first-1.toml (line 2) and second-1.toml (line 6) both need shared/1, but "
                   "differ in --cuda-compute-capabilities"));
    install.emplace_back("--waive=entries-disagree");
    site.succeed(install);
    for (const char* name : {"first", "own", "shared"}) CHECK(gpus_of(site, name) == "8.0,8.10");
    CHECK(gpus_of(site, "second") == "7.0");
    CHECK(gpus_of(site, "named") == "9.0");

    site.write("stack.yml", "easyconfigs:\n- first-1\n- named-1: {options: {force: True}}\n");
    site.succeed(install);
    CHECK(gpus_of(site, "named") == "7.0");
    CHECK(gpus_of(site, "first") == "8.0,8.10");
}

TEST_CASE("a stack is one graph however its file was saved") {
    const Site site;
    for (const char* name : {"low", "system", "extra"}) package(site, name);
    package(site, "high", "'low/1', 'system/1'");
    site.shell("mkdir recipes; mv *.toml recipes");
    const std::string yaml = "# é\neasyconfigs:\n- high-1:  \n    options:\n      filter-deps: system\n- low-1.toml";
    for (const std::string& bytes : {yaml, "\xef\xbb\xbf" + replace_all(yaml, "\n", "\r\n")}) {
        site.write("my stack.yaml", bytes);
        const Value plan =
            site.succeed({"plan", "my stack.yaml", "extra-1.toml", "--robot-paths=recipes", "--json"}).json();
        Strings modules;
        for (const Value& module : plan["modules"].items()) modules.push_back(module["module"].as_text());
        CHECK(modules == Strings{"low/1", "high/1", "extra/1"});
    }
    CHECK(site.succeed({"plan", source_path("configs/cluster/stack.yml"), "--json"}).json()["modules"].truthy());
}

TEST_CASE("check takes each entry of a stack with its options") {
    const Site site;
    for (const std::string name : {"a", "b"}) site.recipe(name + "/1", "easyblock = 'Bundle'\ndependancies = []");
    site.write("stack.yml",
               "robot: true\neasyconfigs:\n- a-1: {options: {waive: unknown-parameter}}\n- b-1\n- gone-1\n");
    const Ran ran = site.blocksmith({"check", "--easystack=stack.yml"});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.output, has("stack.yml:1:1: note: 'robot' has no effect") && has("a-1.toml:7:1: note") &&
                               has("b-1.toml:7:1: error") && has("stack.yml:5:3: error: found no recipe gone-1"));
}

TEST_CASE("an option without effect is noted once however many entries have it") {
    const Site site;
    for (const std::string name : {"a", "b"}) site.recipe(name + "/1", "easyblock = 'Bundle'");
    site.write("stack.yml", "easyconfigs:\n- a-1: {options: {debug: true}}\n- b-1: {options: {debug: true}}\n");
    CHECK_THAT(site.succeed({"plan", "stack.yml"}).errors,
               has("stack.yml:2:19: note: EasyBuild's option 'debug'") && !has("stack.yml:3"));
}

TEST_CASE("a waiver of no finding is refused in an entry and on the command line") {
    const Site site;
    const std::string recipe = site.recipe("a/1", "easyblock = 'Bundle'");
    CHECK_THAT(refusal_of(site, "easyconfigs:\n- a-1: {options: {waive: no-checksums}}\n"),
               has("stack.yml:2:3: error") && has("did you mean 'no-checksum'?"));
    CHECK(site.blocksmith({"install", recipe, "--waive=no-checksums"}).status == 2);
    CHECK_FALSE(path_exists(site.module_file("a/1")));
}

TEST_CASE("mistakes in a stack file are refused with their place") {
    const Site site;
    site.recipe("a/1", "easyblock = 'Bundle'");
    const std::string option = "easyconfigs:\n- a-1:\n    options:\n      ";
    CHECK_THAT(refusal_of(site, option + "prefix: /x"), has("stack.yml:4:7") && has("'prefix' applies to a whole run"));
    CHECK_THAT(refusal_of(site, option + "rebiuld: true"), has("stack.yml:4:7") && has("'rebuild'"));
    CHECK_THAT(refusal_of(site, option + "containerize: true"), has("stack.yml:4:7") && has("containerize"));
    CHECK_THAT(refusal_of(site, option + "parallel: many"), has("stack.yml:4:7") && has("whole number"));
    CHECK_THAT(refusal_of(site, option + "optarch:"), has("stack.yml:4:7") && has("needs a value"));
    CHECK_THAT(refusal_of(site, option + "rebuild: true\n- a-1"), has("stack.yml:5:3") && has("named twice"));
    CHECK_THAT(refusal_of(site, "easyconfigs:\n- a-1:\n  options: {}"), has("stack.yml:3:3") && has("indent it"));
    CHECK_THAT(refusal_of(site, "easyconfigs:\n  a-1:"), has("stack.yml:1:1") && has("must be a list"));
    CHECK_THAT(refusal_of(site, "easyconfigs:\n- a-1\n- a-2.toml"),
               has("stack.yml:3:3") && has("did you mean a-1.toml"));
    CHECK_THAT(refusal_of(site, ""), has("needs the key 'easyconfigs'"));
    CHECK_FALSE(path_exists(site.installed("a")));
    CHECK_THAT(site.blocksmith({"explain", "a-1.toml", "--easystack=stack.yml"}).errors,
               has("install, plan and check"));
}
