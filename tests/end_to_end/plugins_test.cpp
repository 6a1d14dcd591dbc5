#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string with_site_blocks() {
    return "--include-easyblocks=" + build_path("tests/plugins/site_blocks.so");
}

std::string refusal(const Site& site, const Strings& arguments, int status) {
    const Ran ran = site.blocksmith(arguments);
    INFO(ran.all());
    CHECK(ran.status == status);
    return ran.errors;
}

}  // namespace

TEST_CASE("the narrowest range that holds the version is chosen") {
    const Site site;
    const auto chosen = [&](const std::string& version, const std::string& rest = "") {
        return commands_in(site.explain(site.recipe("eras/" + version, rest), {with_site_blocks()}), "build");
    };
    CHECK(chosen("2.3") == "echo '>=1'");
    CHECK(chosen("2.4.0-rc1") == "echo '>=2.4,<3'");
    CHECK(chosen("2.6.1") == "echo 2.6");
    CHECK(chosen("2.10", "easyblock = 'EB_eras'") == "echo '>=2.4,<3'");
    CHECK_THAT(refusal(site, {"explain", site.recipe("eras/0.9", ""), with_site_blocks()}, 2),
               has("no easyblock eras serves version 0.9"));
    CHECK_THAT(refusal(site, {"explain", site.recipe("clash/2", ""), with_site_blocks()}, 2),
               has("ranges overlap") && has("clash <3") && has("clash >=2"));
    CHECK_THAT(refusal(site, {"explain", site.recipe("Tarball/1", "")}, 2), has("there is no easyblock for Tarball"));
}

TEST_CASE("a site overrides one decision of our easyblock from another plugin") {
    const Site site;
    const Value plan = site.explain(site.recipe("a/1", "easyblock = 'ConfigureMake'"), {with_site_blocks()});
    CHECK(commands_in(plan, "configure") == "./configure --prefix=" + site.installed("a/1") + " --site");
    CHECK(decision_on(plan, "prefix_option")["why"] == "the site wants it");
    CHECK(commands_in(plan, "install") == "make install");

    const Value both =
        site.explain(site.recipe("b/1", "easyblock = 'Both'\nfiles_to_copy = ['b']"), {with_site_blocks()});
    CHECK_THAT(commands_in(both, "configure"), has("cmake ") && has(" -DBOTH=ON "));
    CHECK(commands_in(both, "install").empty());
    Strings lineage;
    for (const Value& block : both["easyblocks"].items()) lineage.push_back(block["name"].as_text());
    CHECK(lineage == Strings{"Both", "MakeCp", "CMakeMake", "ConfigureMake", "ConfigureMake"});
}

TEST_CASE("an easyblock adds sources and templates before anything is fetched") {
    const Site site;
    site.archive("dep-1", {{"lib.rs", "vendored code"}});
    site.succeed({"install", with_site_blocks(),
                  site.recipe("app/1", site.archive("app-1", {{"main.rs", "code"}}) + R"(easyblock = "Vendoring"
crates = ["dep-1"]
modextravars = { CRATES = "%(crate_count)s" }
sanity_check_paths = { files = ["main.rs", "vendor/dep-1/lib.rs"], dirs = [] }
sanity_check_commands = ["test $CRATES = 1"])")});
    CHECK(read_file(site.installed("app/1/vendored")) == "app-1.tar.gz\ndep-1.tar.gz\n");
}

TEST_CASE("an easyblock goes round on results and keeps its state") {
    const Site site;
    const std::string recipe = site.recipe("gcc/1", "easyblock = 'AroundStaged'");
    site.succeed({"install", with_site_blocks(), recipe});
    CHECK(read_file(site.installed("gcc/1/stages")) == "x xx xxx");
    CHECK(read_file(site.installed("gcc/1/order")) == "before\nafter xx\nfleeting gone\n");
    CHECK_THAT(site.succeed({"explain", with_site_blocks(), recipe}).output,
               has("COMPILER=<output of stage>") && has("<further actions depend on the results>"));
}

TEST_CASE("a plugin that fails takes only its own package with it") {
    const Site site;
    const std::string fine = site.recipe("fine/1", "easyblock = 'Bundle'");
    CHECK_THAT(refusal(site, {"install", with_site_blocks(), site.recipe("a/1", "easyblock = 'Crashing'"), fine}, 1),
               has("a/1 failed") && has("SIGSEGV") && has("easyblock Crashing") && has("site_blocks.so"));
    CHECK(is_file(site.module_file("fine/1")));

    const std::string late = site.recipe("b/1", site.archive("b-1", {{"file", "x"}}) + "easyblock = 'CrashingLate'");
    CHECK_THAT(refusal(site, {"install", with_site_blocks(), late}, 1),
               has("b/1 failed in the step postproc") && has("easyblock CrashingLate"));
    CHECK_FALSE(path_exists(site.installed("b")));

    CHECK_THAT(refusal(site, {"install", with_site_blocks(), site.recipe("c/1", "easyblock = 'Throwing'")}, 1),
               has("easyblock Throwing's build failed: out of ideas"));
    CHECK_THAT(refusal(site, {"explain", with_site_blocks(), site.recipe("d/1", "easyblock = 'Inventive'")}, 1),
               has("Inventive returned an action of kind 'teleport'"));
    CHECK_THAT(refusal(site, {"explain", with_site_blocks(), site.recipe("e/1", "easyblock = 'Orphan'")}, 2),
               has("extends Nowhere, which does not exist"));

    const Value checked = site.blocksmith({"check", "--json", with_site_blocks(), "a-1.toml", fine}).json();
    CHECK(findings_in(checked) == Strings{"error easyblock-failed"});
    CHECK(checked["buildable"] == 1);
}

TEST_CASE("the easyblock of the tutorial is compiled on demand and cached") {
    const Site site;
    const std::string guide = read_file(source_path("docs/easyblocks.md"));
    const auto listing = [&](const std::string& fence) {
        const std::size_t start = guide.find("```" + fence + "\n") + fence.size() + 4;
        return guide.substr(start, guide.find("```", start) - start);
    };
    // The site's path makes the source new to the cache.
    site.write("blocks/solver.cpp", listing("cpp file=easyblocks/solver.cpp") + "#include \"local.hpp\"\n");
    site.write("blocks/local.hpp", "// " + site.prefix() + "\n");
    const Strings explain{"explain", site.recipe("solver/2.1", "blas = 'ours'"), "--include-easyblocks=blocks"};
    const Ran first = site.succeed(explain);
    CHECK_THAT(first.errors, has("compiling"));
    CHECK_THAT(first.output, has("-DBLAS=ours"));
    CHECK_THAT(site.succeed(explain).errors, !has("compiling"));

    site.write("blocks/local.hpp", "#error broken on purpose\n");
    CHECK_THAT(refusal(site, explain, 2), has("solver.cpp: error: this plugin does not compile") && has("local.hpp:1"));
}

TEST_CASE("a slip in a fact's name does not compile, and one in its key fails the check") {
    const Site site;
    const auto check_with = [&](const std::string& fact) {
        site.write("slip.cpp", R"(#include <blocksmith/plugin.hpp>
BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("a", "Looks at the processor").extends("Bundle").step("build", [](blocksmith::Step& step) {
        step.run(step.host())" + fact +
                                   R"( == "amd" ? "echo BLIS" : "echo MKL");
    });
})");
        return site.blocksmith({"check", site.recipe("a/1", ""), "--include-easyblocks=slip.cpp", "--host=zen2"});
    };
    const Ran member = check_with(".cpu.vender");
    CHECK(member.status != 0);
    CHECK_THAT(member.all(), has("this plugin does not compile") && has("no member named") && has("vender"));

    const Ran key = check_with(R"(["cpu"]["vender"])");
    CHECK(key.status == 1);
    CHECK_THAT(key.all(), has("easyblock a's build failed: it looks up the unknown key 'vender'") &&
                              has("did you mean 'vendor'?"));

    CHECK(check_with(R"(["cpu"]["vendor"])").status == 0);
}

TEST_CASE("a plugin in plain C loads and what is no plugin is refused") {
    const Site site;
    site.write("plain.c", R"(#include <blocksmith/abi.h>
#include <string.h>
static void call(const blocksmith_engine* engine, const char* message, size_t length, blocksmith_receive receive, void* receiver) {
    const char* reply = memmem(message, length, "manifest", 8)
        ? "{\"easyblocks\": [{\"name\": \"plain\", \"steps\": [\"build\"], \"from_the_future\": 1}]}"
        : "{\"actions\": [{\"kind\": \"run\", \"command\": \"echo C\"}]}";
    receive(receiver, reply, strlen(reply));
}
const blocksmith_plugin* blocksmith_plugin_entry(void) {
    static const blocksmith_plugin table = {sizeof table, call};
    return &table;
})");
    site.write("block.py", "class EB_a: pass");
    site.write("text.so", "no library");
    REQUIRE(site.shell("cc -D_GNU_SOURCE -shared -fPIC -I " + shell_quote(source_path("src/sdk")) +
                       " plain.c -o plain.so && cc -shared -x c /dev/null -o empty.so")
                .status == 0);
    CHECK(commands_in(site.explain(site.recipe("plain/1", ""), {"--include-easyblocks=plain.so"}), "build") ==
          "echo C");
    const Value listed = site.succeed({"easyblocks", "plain", "--json", "--include-easyblocks=plain.so"})
                             .json()["easyblocks"]
                             .items()
                             .at(0);
    CHECK(listed["aliases"].texts() == Strings{"EB_plain"});
    CHECK(listed["plugin"] == site.path("plain.so"));

    CHECK_THAT(refusal(site, {"easyblocks", "--include-easyblocks=empty.so"}, 2),
               has("does not export blocksmith_plugin_entry"));
    CHECK_THAT(refusal(site, {"easyblocks", "--include-easyblocks=text.so"}, 2), has("cannot load this plugin"));
    CHECK_THAT(site.succeed({"easyblocks", "--include-easyblocks=block.py"}).errors, has("EB_a is written in Python"));
    CHECK_THAT(refusal(site, {"easyblocks", "--include-easyblocks=absent"}, 2), has("there is no plugin here"));
}

TEST_CASE("a GPU suite gets one GPU or is reported as not run") {
    Site site;
    const std::string recipe = site.recipe("a/1", "easyblock = 'GpuTests'\ntestopts = '" + site.path("gpu") + "'");
    site.environment["CUDA_VISIBLE_DEVICES"] = site.environment["ROCR_VISIBLE_DEVICES"] = "";
    const Value build = site.succeed({"install", with_site_blocks(), recipe, "--json"}).json()["builds"].items().at(0);
    CHECK(build["tests"]["not_run"].items().at(0)["suite"] == "on GPUs");
    CHECK(build["tests"]["not_run"].items().at(0)["why"].truthy());
    CHECK_FALSE(path_exists(site.path("gpu")));
    CHECK(first_command(site.explain(recipe, {with_site_blocks(), "--host=broadwell-k80"}),
                        "test")["env"]["CUDA_VISIBLE_DEVICES"] == "0");
}

TEST_CASE("tests that run at once each get a GPU of their own") {
    const Site site;
    const Ran ran = site.shell(
        "mkdir locks; touch locks/0 locks/1\nexport BLOCKSMITH_GPUS=GPU-a,GPU-b "
        "BLOCKSMITH_GPU_VARIABLE=CUDA_VISIBLE_DEVICES BLOCKSMITH_GPU_LOCKS=locks\n"
        "for n in 1 2 3 4; do " +
        shell_quote(source_path("configs/scripts/with-one-gpu")) +
        " sh -c 'mkdir $CUDA_VISIBLE_DEVICES && sleep 0.2 && rmdir $CUDA_VISIBLE_DEVICES && echo ok' & done; wait");
    CHECK(ran.all() == "ok\nok\nok\nok\n");
}
