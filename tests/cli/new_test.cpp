#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// Runs the commands that `new` proposed.
void follow(const Site& site, const Value& result, const std::string& recipe = {}) {
    for (const std::string& command : result["next"].texts()) {
        const Ran ran = site.shell("PATH=" + shell_quote(build_path("bin")) + ":$PATH BLOCKSMITH_PREFIX=prefix " +
                                   replace_all(command, "RECIPE", recipe));
        INFO(command << "\n" << ran.all());
        REQUIRE(ran.status == 0);
    }
}

}  // namespace

TEST_CASE("a new recipe passes check, and installs once its source is there") {
    const Site site;
    CHECK_THAT(site.succeed({"new", "recipe", "hello", "2.1"}).output,
               has("wrote hello-2.1.toml\n") && has("\n  blocksmith check hello-2.1.toml\n"));
    CHECK(findings_in(site.succeed({"check", "hello-2.1.toml", "--json"}).json()) == Strings{"warning no-checksum"});

    site.c_package("hello", "2.1", "from a template");
    const Value made =
        site.succeed({"new", "recipe", "hello/2.1", "--source=hello-2.1.tar.gz", "--folder", "it's new", "--json"})
            .json();
    CHECK(made["file"] == site.path("it's new/hello-2.1.toml"));
    follow(site, made);
    CHECK(site.shell("module load hello/2.1 && hello").output == "from a template\n");
}

TEST_CASE("a new recipe is named as others will look for it, and takes the software's own easyblock") {
    const Site site;
    site.succeed({"new", "recipe", "netCDF-C++4", "4.3", "--toolchain=foss/2023a", "--easyblock=CMakeMake"});
    CHECK_THAT(read_file(site.path("netCDF-C++4-4.3-foss-2023a.toml")),
               has("easyblock = \"CMakeMake\"\ntoolchain = \"foss/2023a\"\n"));
    site.succeed({"new", "recipe", "binutils", "2.40"});
    CHECK_THAT(read_file(site.path("binutils-2.40.toml")), has("easyblock = \"binutils\""));
}

TEST_CASE("a source's name stays text in a new recipe") {
    const Site site;
    const std::string name = "a\"b\\ %(name)s @NAME@ $(x)\n.tar.gz";
    site.succeed({"new", "recipe", "a", "--source", "https://example.org/r/" + name});
    CHECK(site.succeed({"show", "a-1.0.toml", "--json"}).json()["sources"].texts() == Strings{name});
}

TEST_CASE("a new rule applies, and with a profile only to nodes like it") {
    const Site site;
    const std::string recipe = site.recipe("a/1", site.c_package("a", "1"));
    const std::string other = site.recipe("b/1", site.c_package("b", "1"));
    const auto build = [&](const std::string& file, const char* rules, const char* host) {
        return commands_in(site.explain(file, {"--hooks", rules, "--host", host}), "build");
    };
    follow(site, site.succeed({"new", "rule", "all", "--json"}).json(), recipe);
    CHECK_THAT(build(recipe, "all.toml", "zen2"), has("make -j 4"));

    site.succeed({"new", "rule", "k80", "--software=a", "--host=broadwell-k80"});
    CHECK_THAT(build(recipe, "k80.toml", "broadwell-k80"), has("make -j 4"));
    CHECK_THAT(build(recipe, "k80.toml", "zen2"), !has("make -j 4"));
    CHECK_THAT(build(other, "k80.toml", "broadwell-k80"), !has("make -j 4"));
}

TEST_CASE("the examples in the comments of the templates are valid") {
    const Site site;
    site.succeed({"new", "recipe", "a"});
    site.succeed({"new", "rule", "r"});
    REQUIRE(site.shell(R"(sed -Ei 's/^# ([a-z_.]+ = )/\1/' a-1.0.toml r.toml)").status == 0);
    const Value shown = site.succeed({"show", "a-1.0.toml", "--hooks=r.toml", "--json"}).json();
    CHECK(shown["dependencies"].texts() == Strings{"zlib/1.2.13"});
}

TEST_CASE("a new easyblock compiles, and extends one of ours") {
    const Site site;
    const std::string recipe = site.recipe("solver/1", "with_example = true\nconfigopts = '-DX=1'");
    follow(site, site.succeed({"new", "easyblock", "solver", "--extends=CMakeMake", "--json"}).json(), recipe);
    const Value plan = site.explain(recipe, {"--include-easyblocks=solver.cpp"});
    CHECK_THAT(commands_in(plan, "configure"), has("cmake ") && has("--enable-example -DX=1"));
    CHECK(decision_on(plan, "example_option")["why"] == "the recipe sets with_example");

    site.succeed({"new", "easyblock", "MesonNinja"});
    CHECK_THAT(read_file(site.path("MesonNinja.cpp")),
               has("generic_easyblock(\"MesonNinja\"") && has(".extends(\"MesonNinja\")"));
}

TEST_CASE("new overwrites nothing, and writes nothing for a wrong call") {
    const Site site;
    site.write("kept/a.toml", "mine");
    REQUIRE(site.shell("ln -s nowhere kept/b.toml").status == 0);
    const auto refusal = [&](Strings arguments) {
        arguments.insert(arguments.begin(), "new");
        arguments.emplace_back("--folder=kept");
        const Ran ran = site.blocksmith(arguments);
        CHECK(ran.status == 2);
        return ran.errors;
    };
    CHECK_THAT(refusal({"rule", "a"}), has("kept/a.toml: error: this file exists"));
    CHECK_THAT(refusal({"rule", "b"}), has("this file exists"));
    CHECK_THAT(refusal({"rule", "../c"}), has("cannot be a rule's id"));
    CHECK_THAT(refusal({"rule", "recipe"}), has("cannot be a rule's id"));
    CHECK_THAT(refusal({"rule", "c", "--extends=Bundle"}), has("--extends is for 'new easyblock'"));
    CHECK_THAT(refusal({"easyblock", "c\");"}), has("cannot be an easyblock's name"));
    CHECK_THAT(refusal({"easyblock", "c", "--extends=CMakeMak"}), has("did you mean 'CMakeMake'?"));
    CHECK_THAT(refusal({"recipe"}), has("new recipe needs NAME [VERSION]"));
    CHECK_THAT(refusal({"recipe", "c", "1 2"}), has("cannot be a version"));
    CHECK_THAT(refusal({"recipe", "c", "--toolchain=fos/2023a"}), has("did you mean 'foss'?"));
    CHECK_THAT(refusal({"recipe", "c", "--easyblock=Bundel"}), has("did you mean 'Bundle'?"));
    CHECK_THAT(refusal({"recipe", "c", "--source=c.tar.gz"}), has("neither a URL nor a file"));
    CHECK(list_directory(site.path("kept")) == Strings{"a.toml", "b.toml"});
    CHECK(read_file(site.path("kept/a.toml")) == "mine");
}
