#include "resolve/filter.hpp"
#include "resolve/summary.hpp"
#include "support/recipe_tree.hpp"

#include <thread>

using namespace blocksmith;
using namespace blocksmith::testing;
using namespace blocksmith::resolve;

namespace {

Package resolved(const RecipeTree& site, const std::string& file) {
    return Resolver(site.options).resolve(file);
}

std::string hierarchy_of(const RecipeTree& site, const recipe::ToolchainName& top) {
    Strings names;
    for (const recipe::ToolchainName& toolchain : Resolver(site.options).hierarchy(top))
        names.push_back(toolchain.text());
    return join(names, " ");
}

}  // namespace

TEST_CASE("the hierarchy follows the toolchains' recipes") {
    RecipeTree site;
    site.add_foss();
    CHECK(hierarchy_of(site, {"foss", "2023a"}) == "foss/2023a gompi/2023a gfbf/2023a GCC/12 GCCcore/12");
    site.add("icc/19", "system", "dependencies = ['GCCcore/12']");
    site.add("iccifort/19", "system", "dependencies = ['icc/19']");
    site.add("iimpi/2019a", "system", "dependencies = [{ name = 'impi', version = '1', toolchain = 'iccifort/19' }]");
    site.options.add_system_to_minimal_toolchains = true;
    CHECK(hierarchy_of(site, {"iimpi", "2019a"}) == "iimpi/2019a iccifort/19 GCCcore/12 system");
}

TEST_CASE("a toolchain without recipes is read from its modules") {
    const RecipeTree site;
    site.install("gompi/2023a", "depends_on(\"GCC/12\")\nif not isloaded('x') then\n  load('OpenMPI/4.1-GCC-12')\nend");
    write_file(site.top / "modules/GCC/12", "#%Module\nmodule load GCCcore/12\n");
    site.install("zlib/1-GCCcore-12");
    const Package package = resolved(site, site.add("app/1", "gompi/2023a", "dependencies = ['zlib/1']"));
    CHECK(modules_of(package.dependencies) == Strings{"zlib/1-GCCcore-12"});
    CHECK(package.components.at(1).version == "4.1");
    CHECK(package.findings.empty());
}

TEST_CASE("a dependency comes from the highest toolchain that has it") {
    RecipeTree site;
    site.add_foss();
    for (const char* toolchain : {"gompi/2023a", "GCC/12", "GCCcore/12"}) site.add("lib/1", toolchain);
    site.install("lib/1-GCC-12");
    const std::string app = site.add("app/1", "foss/2023a", "dependencies = ['lib/1']");
    const auto chosen = [&] { return resolved(site, app).dependencies.at(0).module; };
    CHECK(chosen() == "lib/1-gompi-2023a");
    site.options.minimal_toolchains = true;
    CHECK(chosen() == "lib/1-GCCcore-12");
    site.options.use_existing_modules = true;
    CHECK(chosen() == "lib/1-GCC-12");
}

TEST_CASE("what cannot be found is a finding") {
    const RecipeTree site;
    const Package package = resolved(site, site.add("app/1", "foss/2099a", "dependencies = ['lib/1']"));
    CHECK(package.dependencies.at(0).module == "lib/1-foss-2099a");
    REQUIRE(package.findings.size() == 2);
    CHECK_THAT(package.findings[1].render(), has(":4:17: warning: lib/1-foss-2099a is not installed"));
    CHECK_THAT(resolved(site, site.add("app/1", "fos/1")).findings.at(0).render(),
               has("error: unknown toolchain 'fos'; did you mean 'foss'?"));
}

TEST_CASE("names take prefixes and suffixes and templates") {
    RecipeTree site;
    site.add("gcccuda/1", "system", "dependencies = ['CUDA/11.1.1']");
    site.options.hide_deps = {"Python"};
    site.options.hide_toolchains = {"gcccuda"};
    const Package package = resolved(site, site.add("app/2.1", "gcccuda/1", R"(
        versionprefix = "v"
        versionsuffix = "-Python-%(pyshortver)s"
        modaltsoftname = "App"
        hidden = true
        dependencies = ["Python/3.9.%(version_major)s",
                        { name = "cuDNN", version = "8", versionsuffix = "-%(cudaver)s", toolchain = "system" }])"));
    CHECK(package.module == "App/.v2.1-gcccuda-1-Python-3.9");
    CHECK(package.install_subdir == "app/v2.1-gcccuda-1-Python-3.9");
    CHECK(package.toolchain_module.value_or(resolve::Dependency()).module == "gcccuda/.1");
    CHECK(modules_of(package.dependencies) == Strings{"Python/.3.9.2-gcccuda-1", "cuDNN/8-11.1.1"});
    CHECK(package.templates["pyver"] == "3.9.2");
    CHECK(encode(decode<Package>(parse_json(to_json(encode(package))))) == encode(package));
}

TEST_CASE("names that could leave the prefix are refused") {
    const RecipeTree site;
    for (const char* line :
         {"dependencies = [{ name = '..', version = '1' }]", "dependencies = [{ name = 'a', version = '../..' }]",
          "dependencies = [{ external = '../x' }]", "dependencies = [{ external = '/etc/x' }]",
          "dependencies = [{ name = 'a', version = '1', toolchain = { name = 'GCC', version = '/../x' } }]",
          "versionsuffix = '%(github_account)s'\ngithub_account = '/../x'", "versionprefix = '.'",
          "modaltsoftname = '..'", "versionsuffix = '-%(pyver)s'"}) {
        CAPTURE(line);
        const Error error = error_of([&] { resolved(site, site.add("app/1", "system", line)); });
        CHECK(error.status == ExitStatus::bad_input);
        CHECK(error.position.line == 4);
    }
}

TEST_CASE("each round has its own build dependencies and templates") {
    const RecipeTree site;
    const Package package = resolved(
        site,
        site.add("app/1", "system", "multi_deps = { Python = ['3.7.2', '2.7.15'] }\nbuilddependencies = ['make/4']"));
    CHECK(modules_of(package.build_dependencies) == Strings{"Python/3.7.2", "make/4", "Python/2.7.15"});
    CHECK(package.iterations.at(1).templates["pyshortver"] == "2.7");
    CHECK(package.iterations.at(1).multi_count == 1);
    CHECK(!package.templates.contains("pyver"));
}

TEST_CASE("the edit sees the components and may change dependencies") {
    RecipeTree site;
    site.add_foss();
    site.add("extra/1", "GCCcore/12");
    site.options.edit = [](recipe::Recipe& recipe, const Dependencies& components) {
        if (recipe.name() == "app")
            recipe.parameters.set("dependencies", List{Dict{{"name", "extra"}, {"version", "1"}}});
        return Edits{.effects = {{.did = modules_of(components)}}};
    };
    const Package package = resolved(site, site.add("app/1", "foss/2023a"));
    CHECK(package.edits.effects.at(0).did == Strings{"GCC/12", "OpenMPI/4-GCC-12"});
    CHECK(modules_of(package.dependencies) == Strings{"extra/1-GCCcore-12"});
}

TEST_CASE("filters take EasyBuild's ranges") {
    const Filter filter({"a", "b=1.2", "c=[1.9:1.11[", "d=]2:]", "e=:3"});
    for (const std::string module : {"a/9", "b/1.2", "c/1.9", "c/1.10", "d/2.1", "e/3"})
        CHECK(filter.matches(parent_path(module), base_name(module)));
    for (const std::string module : {"A/9", "b/1.2.1", "c/1.11", "d/2", "e/3.1"})
        CHECK(!filter.matches(parent_path(module), base_name(module)));
    for (const char* spec : {"=1", "a=", "a=1=2", "a=[2:1]", "a=1:2:3", "a=[1]", "a>=1", "a/1"})
        CHECK_THAT(error_of([&] { const Filter wrong(Strings{spec}); }).message, has("--filter-deps"));

    RecipeTree site;
    site.options.filter_deps = {"Python"};
    const Package package = resolved(site, site.add("app/1", "system", "dependencies = ['Python/3.9']"));
    CHECK(modules_of(package.dependencies).empty());
    CHECK(package.templates["pyver"] == "3.9");
    CHECK(package.findings.empty());
}

TEST_CASE("external modules get their metadata") {
    RecipeTree site;
    site.install("cray-python/3.9.4");
    write_file(
        site.top / "a.cfg",
        "# Cray\n[cray-python]\nname = Python, numpy\nprefix = PY_DIR\n[cray-python/3.9.4]\nversion = '3.9.4', 1.2\n");
    site.options.external_metadata_files = {site.top / "*.cfg"};
    const std::string app = site.add("app/1", "system", "dependencies = [{ external = 'cray-python/3.9.4' }]");
    const Package package = resolved(site, app);
    CHECK(package.dependencies.at(0).metadata.prefix == "PY_DIR");
    CHECK(package.templates["pyshortver"] == "3.9");
    write_file(site.top / "b.cfg", "[x]\nprefx = a\n");
    CHECK_THAT(error_of([&] { resolved(site, app); }).render(), has("b.cfg:2: error: unknown key 'prefx'"));
}

TEST_CASE("modules are known by their files") {
    const TemporaryDirectory top;
    for (const auto& [name, text] :
         Dict{{"a/1.lua", "--"},
              {"a/.2.lua", "--"},
              {"empty/1.lua", ""},
              {"tcl/12.1", "#%Module1.0\n"},
              {"tcl/README", "no module"},
              {"Java/11.0.2.lua", "--"},
              {"Java/.modulerc.lua", "module_version(\"Java/11.0.2\", \"11\")\nmodule_version('Java/8.1', '8')"},
              {"tcl/.modulerc", "#%Module\nif {1} {\n  module-version /12.1 default new\n}"}})
        write_file(top / name, text.as_text());
    const ModuleTree tree({top / "none", top.path()});
    for (const char* module : {"a/1", "a/.2", "tcl/12.1", "Java/11", "tcl/new"}) CHECK(tree.exists(module));
    for (const char* module : {"a", "a/2", "empty/1", "tcl/README", "tcl/12", "Java/8"}) CHECK(!tree.exists(module));
    for (const char* module : {"a", "tcl/12"}) CHECK(tree.can_load(module));
    for (const char* module : {"empty", "tcl/1", "b"}) CHECK(!tree.can_load(module));
}

TEST_CASE("recipes are found in every layout") {
    const TemporaryDirectory top;
    for (const char* file : {"one/A/1.eb", "one/A/A-2.eb", "one/a/A/A-3.eb", "one/A-4.eb", "one/A-3.toml",
                             "two/A-4.toml", "one/0/3d/3d-1.eb", "two/deep/er/B-1.eb", "two/__archive__/C-1.eb"})
        write_file(top / file, "");
    const Finder finder({top / "one", top / "two"});
    CHECK(finder.find("A", "1") == top / "one/A/1.eb");
    CHECK(finder.find("A", "2") == top / "one/A/A-2.eb");
    CHECK(finder.find("A", "3") == top / "one/A-3.toml");
    CHECK(finder.find("A", "4") == top / "one/A-4.eb");
    CHECK(finder.find("3d", "1") == top / "one/0/3d/3d-1.eb");
    CHECK(finder.find("A", "5").empty());
    CHECK(finder.locate("A-3.eb") == top / "one/a/A/A-3.eb");
    CHECK(finder.locate("A-2") == top / "one/A/A-2.eb");
    CHECK(finder.locate("B-1.eb") == top / "two/deep/er/B-1.eb");
    CHECK_THAT(error_of([&] { finder.locate("b-1.eb"); }).suggestion, has("did you mean B-1.eb"));
    CHECK(error_of([&] { finder.locate("A/2"); }).suggestion == "did you mean A-2.eb?");
    CHECK(error_of([&] { finder.locate("B-1.toml"); }).suggestion == "did you mean B-1.eb?");
    CHECK(finder.all().size() == 8);
    CHECK(finder.near_matches("b", "1").at(0) == "B-1.eb");
}

TEST_CASE("the summary expands what is known") {
    const RecipeTree site;
    const Value summary = with_parameters(summary_of(resolved(site, site.add("app/1", "system", R"(
        sources = ["%(name)s-%(version)s.tgz"]
        configopts = "--with=%(installdir)s"
        exts_list = [{ name = "ext", version = "2", source_tmpl = "%(name)s_%(version)s.zip" }])"))));
    CHECK(summary["sources"] == Strings{"app-1.tgz"});
    CHECK(summary["extensions"] == List{Dict{{"name", "ext"}, {"version", "2"}}});
    CHECK(summary["parameters"]["configopts"] == "--with=%(installdir)s");
    CHECK(summary["parameters"]["exts_list"].items().at(0)["source_tmpl"] == "ext_2.zip");
}

TEST_CASE("threads share one resolver") {
    const RecipeTree site;
    site.add_foss();
    const std::string app = site.add("app/1", "foss/2023a", "dependencies = ['OpenMPI/4']");
    const Resolver resolver(site.options);
    Strings modules(8);
    std::vector<std::thread> threads;
    threads.reserve(modules.size());
    for (std::string& module : modules)
        threads.emplace_back([&] { module = resolver.resolve(app).dependencies.at(0).module; });
    for (std::thread& thread : threads) thread.join();
    CHECK(modules == Strings(8, "OpenMPI/4-GCC-12"));
}
