#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

const std::string julia_bundle = R"(easyblock = 'JuliaBundle'
dependencies = ['Julia/1.11.6']
exts_list = [{ name = 'JSON', version = '0.21' }, { name = 'a', version = '1' }]
)";

Dict julia_source(const std::string& name, char digit, const std::string& code, const std::string& more = "") {
    const std::string uuid = std::string(8, digit) + "-0000-4000-8000-000000000000";
    return {{"Project.toml", "name = '" + name + "'\nuuid = '" + uuid + "'\nversion = '1.0.0'\n" + more},
            {"src/" + name + ".jl", "module " + name + "\n" + code + "\nend\n"}};
}

}  // namespace

TEST_CASE("Julia's packages are installed into one depot") {
    const Value plan = plan_of(julia_bundle);
    CHECK(fields_in(plan, "fetch", "name") == "JSON-0.21.tar.gz\na-1.tar.gz");
    CHECK(fields_in(plan, "fetch", "download_filename") == "v0.21.tar.gz\nv1.tar.gz");
    CHECK_THAT(commands_in(plan, "install"), has(R"(Pkg.activate("/p/software/a/1/environments/v1.11"); )") &&
                                                 has(R"(path="/p/software/a/1/packages/JSON")"));
    CHECK_THAT(fields_in(plan, "set_variable", "name"), has("JULIA_PKG_OFFLINE"));
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("julia -e 'using JSON'"));
    const std::string module = plan["modulefile"].as_text();
    CHECK(module.find(R"(append_path("JULIA_DEPOT_PATH")") == module.rfind(R"(append_path("JULIA_DEPOT_PATH")"));

    const Value online = plan_of(julia_bundle + "download_pkg_deps = true");
    CHECK_THAT(fields_in(online, "set_variable", "name"), !has("JULIA_PKG_OFFLINE"));
    CHECK(contains(findings_in(online), "note downloads-during-build"));
    CHECK(contains(findings_in(plan_of("easyblock = 'JuliaPackage'")), "error missing-dependency"));
}

TEST_CASE("a package may get Julia through another dependency") {
    const Site site;
    site.recipe("Julia/1.11.6", "easyblock = 'Bundle'");
    site.recipe("Lower/1", "easyblock = 'Bundle'\ndependencies = ['Julia/1.11.6']");
    const std::string upper = site.recipe("Upper/1", "easyblock = 'JuliaPackage'\ndependencies = ['Lower/1']\n" +
                                                         site.archive("Upper-1", julia_source("Upper", '2', "")));
    CHECK_THAT(site.blocksmith({"check", "--robot=.", upper}).all(), !has("missing-dependency"));
    // This Julia has no program, so only the last build fails.
    CHECK_THAT(site.blocksmith({"install", "--robot=.", upper}).all(), !has("missing-dependency"));
    CHECK(is_file(site.module_file("Lower/1")));
}

TEST_CASE("the real Julia loads a bundle that builds on another module", "[.real-julia]") {
    const std::string julia = value_of(current_environment(), "BLOCKSMITH_JULIA_ENV");
    INFO("BLOCKSMITH_JULIA_ENV must name a conda environment with julia");
    REQUIRE(is_file(julia + "/bin/julia"));
    const Site site("pre fix");
    const std::string version = split_words(site.shell(shell_quote(julia + "/bin/julia") + " -v").output).back();
    // Without a registry, Pkg would download one.
    site.write("depot/registries/Empty/Registry.toml",
               "name = 'Empty'\nuuid = '33333333-0000-4000-8000-000000000000'\n[packages]\n");
    write_file(site.module_file("Julia/" + version),
               "local root = \"" + julia + "\"\nsetenv('EBROOTJULIA', root)\nsetenv('EBVERSIONJULIA', '" + version +
                   "')\nprepend_path('PATH', root .. '/bin')\nsetenv('JULIA_DEPOT_PATH', ':" + site.path("depot") +
                   "')\n");
    const std::string needs = "dependencies = ['Julia/" + version + "'";
    site.recipe("Lower/1", "easyblock = 'JuliaPackage'\n" + needs + "]\n" +
                               site.archive("Lower-1", julia_source("Lower", '1', "half = 21")));
    site.archive("Upper-1", julia_source("Upper", '2', "import Lower\nanswer = 2 * Lower.half",
                                         "[deps]\nLower = '11111111-0000-4000-8000-000000000000'\n"));
    site.succeed(
        {"install", "--robot=.",
         site.recipe("Upper/1", "easyblock = 'JuliaBundle'\nexts_list = [{ name = 'Upper', version = '1' }]\n" + needs +
                                    ", 'Lower/1']")});
    CHECK_FALSE(path_exists(site.path("home/.julia")));
    CHECK(site.shell("module load Upper; julia -e 'using Upper; print(Upper.answer, DEPOT_PATH[1])'").output ==
          "42" + site.path("home/.julia"));
}
