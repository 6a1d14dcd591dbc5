#include "plan/render.hpp"
#include "support/recipe_tree.hpp"
#include "system/process.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;
using namespace blocksmith::plan;

namespace {

constexpr auto install = Options::Purpose::install;

Plan plan_of(const RecipeTree& site, const Strings& operands, const Options& options = {}) {
    return make_plan(resolve::Resolver(site.options), operands, options);
}

/// The modules in order; a star marks those to be built.
std::string outline(const Plan& plan) {
    Strings words;
    for (const plan::Node& node : plan.nodes) words.push_back(node.module + (node.build ? "*" : ""));
    return join(words, " ");
}

std::string refusal(const RecipeTree& site, const Strings& operands, const Options& options = {}) {
    const Error error = error_of([&] { plan_of(site, operands, options); });
    CHECK(error.status == ExitStatus::bad_input);
    return error.render();
}

std::string add(const RecipeTree& site, const std::string& module, const std::string& run = "",
                const std::string& build = "") {
    return site.add(module, "system", "dependencies = [" + run + "]\nbuilddependencies = [" + build + "]");
}

Captured run(const RecipeTree& site, Strings arguments) {
    arguments.insert(arguments.begin(), build_path("bin/blocksmith"));
    arguments.push_back("--prefix=" + site.top / "prefix");
    return capture_command(
        {arguments, {{"MODULEPATH", site.top / "modules"}, {"XDG_CONFIG_DIRS", site.top / "etc"}}, site.top.path()});
}

}  // namespace

TEST_CASE("each node follows what it needs") {
    const RecipeTree site;
    site.add_foss();
    site.add("make/4", "GCCcore/12");
    const Plan plan = plan_of(site, {site.add("app/1", "gompi/2023a", "builddependencies = ['make/4']")});
    REQUIRE(outline(plan) ==
            "GCCcore/12* GCC/12* OpenMPI/4-GCC-12* gompi/2023a* make/4-GCCcore-12* app/1-gompi-2023a*");
    CHECK(plan.nodes[5].needs == std::vector<std::size_t>{3, 4});
    CHECK(plan.nodes[5].run_needs == std::vector<std::size_t>{3});
    CHECK((plan.nodes[5].requested && !plan.nodes[4].requested));
}

TEST_CASE("an installed module's own dependencies need no recipes") {
    const RecipeTree site;
    add(site, "lib/1", "'gone/1'", "'tool/1'");
    add(site, "tool/1", "'lost/1'");
    site.install("lib/1");
    site.install("vendor/2");
    site.install("cray-fftw/3");
    const std::string app = add(site, "app/1", "'lib/1', 'vendor/2', { external = 'cray-fftw' }");
    CHECK(outline(plan_of(site, {app}, {install})) == "lib/1 vendor/2 cray-fftw app/1*");
    const Plan listed = plan_of(site, {app});
    CHECK(outline(listed) == "tool/1* lib/1 vendor/2 cray-fftw app/1*");
    CHECK(listed.findings.size() == 2);
    CHECK(!has_error(listed.findings));

    write_file(site.top / "recipes/lib-1.toml", "broken");
    CHECK(plan_of(site, {app}).findings.at(0).id == "unreadable-dependency");
}

TEST_CASE("an install takes only what was named unless the robot is on") {
    const RecipeTree site;
    const std::string lib = add(site, "lib/1");
    const std::string app = add(site, "app/1", "'lib/1'");
    CHECK(refusal(site, {app}, {install}).ends_with("add --robot to install it too"));
    CHECK(outline(plan_of(site, {app}, {install, true})) == "lib/1* app/1*");
    CHECK(outline(plan_of(site, {"app-1.toml", lib, app}, {install})) == "lib/1* app/1*");
    write_file(site.top / "other.toml", read_file(lib));
    CHECK_THAT(refusal(site, {lib, site.top / "other.toml"}), has("two recipes would both make the module lib/1"));
}

TEST_CASE("a rebuild comes before what loads it") {
    const RecipeTree site;
    site.install("base/1");
    site.install("middle/1", "depends_on(\"base/1\")");
    const Strings operands{add(site, "app/1", "'middle/1'"), add(site, "base/1")};
    const Plan plan = plan_of(site, operands, {.purpose = install, .rebuild = true});
    REQUIRE(outline(plan) == "base/1* middle/1 app/1*");
    CHECK(plan.nodes[1].needs == std::vector<std::size_t>{0});
}

TEST_CASE("an installed module may have changed") {
    const RecipeTree site;
    site.install("app/1");
    const Plan plan = plan_of(site, {add(site, "app/1")},
                              {.changes = [](const resolve::Package& package) { return Strings{package.name}; }});
    CHECK(plan.nodes.at(0).state == State::changed);
    CHECK(to_value(plan)["modules"].items().at(0)["changes"] == Strings{"app"});
}

TEST_CASE("all missing recipes are listed at once") {
    const RecipeTree site;
    add(site, "zlib/1.3");
    add(site, "lib/1", "'zlib/1.2', { external = 'cray-mpich' }");
    const std::string text = refusal(site, {add(site, "app/1", "'lib/1', 'zlib/1.2', 'Lib/1'")});
    for (const char* part : {"3 dependencies have neither", "needed by lib/1 (", "app-1.toml:4:26)",
                             "near matches: zlib-1.3.toml", "near matches: lib-1.toml", "it is an external module"})
        CHECK_THAT(text, has(part));
}

TEST_CASE("cycles are named") {
    const RecipeTree site;
    add(site, "a/1.0", "'b/1.0'");
    add(site, "b/1.0", "", "'a/1.0'");
    CHECK_THAT(refusal(site, {add(site, "top/1", "'a/1.0'")}), has("dependency cycle: a/1.0 -> b/1.0 -> a/1.0"));
    site.add("GCC/1", "system", "dependencies = [{ name = 'as', version = '1', toolchain = 'GCC/1' }]");
    CHECK_THAT(refusal(site, {site.add("as/1", "GCC/1")}), has("dependency cycle: as/1-GCC-1 -> GCC/1 -> as/1-GCC-1"));
}

TEST_CASE("two versions may not be loaded together") {
    const RecipeTree site;
    add(site, "z/1");
    add(site, "z/2");
    add(site, "lib/1", "'z/1'");
    const std::string app = add(site, "app/1", "'lib/1', 'z/2'");
    const std::string text = refusal(site, {app});
    CHECK_THAT(text, has("app/1 -> lib/1 -> z/1\n"));
    CHECK_THAT(text, has("app/1 -> z/2\n"));
    CHECK(plan_of(site, {app}, {.waive = {"version-conflict"}}).findings.at(0).severity == Severity::note);
    CHECK(plan_of(site, {add(site, "tool/1", "'z/2'", "'lib/1'")}).findings.empty());
    add(site, "Java/11.0.2");
    add(site, "Java/11", "'Java/11.0.2'");
    CHECK(plan_of(site, {add(site, "jar/1", "'Java/11'")}).findings.empty());

    site.install("lib/1", "load(\"z/1\")");
    CHECK_THAT(plan_of(site, {app}, {install, true}).findings.at(0).render(), has("app/1 -> lib/1 -> z/1"));
}

TEST_CASE("a dependency is loaded by the name that its recipe gives") {
    const RecipeTree site;
    site.add("lib/1", "system", "modaltsoftname = 'Lib'\nhidden = true");
    const std::string app = add(site, "app/1", "'lib/1'");
    const Plan plan = plan_of(site, {app});
    REQUIRE(outline(plan) == "Lib/.1* app/1*");
    CHECK(plan.nodes[1].package->dependencies.at(0).module == "Lib/.1");
    const resolve::Resolver resolver(site.options);
    resolve::Package alone = resolver.resolve(app);
    resolver.settle_modules(alone);
    CHECK(alone.dependencies.at(0).module == "Lib/.1");
    site.install("Lib/.1");
    CHECK(outline(plan_of(site, {app}, {install})) == "Lib/.1 app/1*");
}

TEST_CASE("a hidden toolchain is built once") {
    RecipeTree site;
    site.add_foss();
    site.add("lib/1", "GCCcore/12");
    site.options.hide_toolchains = {"GCCcore"};
    const std::string app = site.add("app/1", "GCC/12", "dependencies = ['lib/1']");
    CHECK(outline(plan_of(site, {app})) == "GCCcore/.12* GCC/12* lib/1-GCCcore-12* app/1-GCC-12*");
}

TEST_CASE("a recipe must be what its file is named for") {
    RecipeTree site;
    rename_path(add(site, "lib/2"), site.top / "recipes/lib-1.toml");
    CHECK_THAT(refusal(site, {add(site, "app/1", "'lib/1'")}), has("is named for lib/1, but describes lib/2"));
    site.options.hide_deps = {"lib"};
    CHECK_THAT(refusal(site, {add(site, "lib/1"), "app-1.toml"}), has("would both be installed in lib/1"));
}

TEST_CASE("the plan command prints a list or a tree or a graph") {
    const RecipeTree site;
    add(site, "c/1");
    add(site, "b/1", "'c/1'");
    site.install("c/1");
    const std::string app = add(site, "a/1", "'c/1'", "'b/1'");
    CHECK(run(site, {"plan", app})
              .output.starts_with("installed  c/1  " + site.top / "recipes/c-1.toml\nmissing    b/1"));
    CHECK(run(site, {"plan", "--tree", app}).output ==
          "a/1 (missing)\n|- b/1 (missing, build only)\n|  `- c/1 (installed)\n`- c/1 (installed)\n");
    CHECK_THAT(run(site, {"plan", "--graphviz", app}).output, has("\"a/1\" -> \"b/1\" [style=dashed];"));
    const Value last =
        parse_json(run(site, {"plan", "--json", "--robot-paths=recipes", "a-1.toml"}).output)["modules"].items().at(2);
    CHECK((last["module"] == "a/1" && last["file"] == app && last["state"] == "missing"));
    CHECK(run(site, {"plan", "--json", "--tree", app}).exit.code == 2);
}

TEST_CASE("show goes on after an unreadable recipe and keeps the order") {
    const RecipeTree site;
    for (int number = 100; number < 200; ++number) add(site, "a/" + std::to_string(number), "'b/1'");
    write_file(site.top / "recipes/a-150.toml", "name = ");
    const Captured shown = run(site, {"show", "--json", "recipes", "absent.eb"});
    CHECK(shown.exit.code == 2);
    const Strings lines = split(trim(shown.output), '\n');
    REQUIRE(lines.size() == 101);
    for (int index = 0; index < 100; ++index) {
        const Value line = parse_json(lines[index]);
        CHECK(line["file"] == site.top / ("recipes/a-" + std::to_string(100 + index) + ".toml"));
        CHECK(line["error"].is_text() == (index == 50));
    }
    CHECK_THAT(lines[100], has("found no recipe absent.eb"));
    CHECK_THAT(run(site, {"show", "recipes/a-100.toml"}).output, has("\n  dependencies          b/1\n"));
}

TEST_CASE("search takes text or a regular expression") {
    const RecipeTree site;
    const Strings files{add(site, "Cxx++4/1.9"), add(site, "Cxx++4/1.10")};
    add(site, "other/1");
    const auto search = [&](const char* pattern) { return run(site, {"search", "--robot-paths=recipes", pattern}); };
    CHECK(search("cxx++4").output == join(files, "\n") + "\n");
    CHECK(search("^Cxx.*10\\.toml").output == files[1] + "\n");
    CHECK_THAT(search("no-such").errors, has("no recipe matches"));
    CHECK(search("a(").exit.code == 2);
}
