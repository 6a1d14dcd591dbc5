#include "support/testing.hpp"

#include "recipe/children.hpp"
#include "recipe/dependencies.hpp"
#include "recipe/parameters.hpp"
#include "recipe/recipe.hpp"
#include "recipe/sources.hpp"

#include <algorithm>

using namespace blocksmith;
using namespace blocksmith::recipe;
using namespace blocksmith::testing;

namespace {

/// `body` starts on line 6.
Recipe toml(const std::string& body, const ReadOptions& options = {}) {
    return parse_recipe(
        "name = 'Hello'\nversion = '1.2.3'\ntoolchain = 'foss/2023a'\nhomepage = 'h'\ndescription = 'd'\n" + body,
        "h.toml", options);
}

std::string recipe_refusal(const std::string& body) {
    const Error error = error_of([&] { toml(body); });
    CHECK(error.status == ExitStatus::bad_input);
    return error.render();
}

}  // namespace

TEST_CASE("dependencies have one spelling and keep their places") {
    const Recipe recipe = toml(R"(deps = ["zlib/1.3",
  { name = "CUDA", version = "12.1", toolchain = "system" },
  { name = "Java", version = { by_arch = { x86_64 = "11", "*" = false } } },
  { external = "cray/.1" }]
hiddendependencies = ["zlib/1.3"])");
    CHECK(toolchain_of(recipe.parameters).text() == "foss/2023a");
    const Dependencies found = dependencies_of(recipe.parameters);
    REQUIRE(found.size() == 4);
    CHECK(to_json(to_value(found[0])) == R"({"name":"zlib","version":"1.3","hidden":true})");
    CHECK(found[1].toolchain == ToolchainName());
    CHECK(found[2].version == "11");
    CHECK((found[3].external && found[3].hidden && found[3].name == "cray/.1"));
    CHECK(recipe.position_of(found[1].path).text() == "h.toml:7:3");
    CHECK(recipe.position_of({"dependencies", 9}).text() == "h.toml:6:1");
    CHECK(recipe.position_of({"absent"}).text() == "h.toml");
}

TEST_CASE("by_arch picks a value or drops what is optional") {
    const std::string body = R"(dependencies = [{ name = "a", version = { by_arch = { x86_64 = "1", "*" = false } } }]
sanity_check_paths = { files = ["a", { by_arch = { x86_64 = "b" } }], dirs = [] }
start_dir = { none = true })";
    const Recipe recipe = toml(body, {.arch = "aarch64"});
    CHECK(dependencies_of(recipe.parameters).empty());
    CHECK(recipe.parameters["sanity_check_paths"]["files"] == Value(List{"a"}));
    CHECK((recipe.parameters.contains("start_dir") && recipe.parameters["start_dir"].is_none()));
    CHECK_THAT(recipe_refusal("configopts = { by_arch = { aarch64 = 'x' } }"),
               has("6:14: error: there is no value for x86_64"));
}

TEST_CASE("the extension chooses the format in any case") {
    CHECK(parse_recipe("name = 'a'\nversion = '1'\ntoolchain = { name = 'b', version = '2' }", "A.TOML").name() == "a");
    CHECK((is_recipe_file("a.EB") && !is_recipe_file("a.patch")));
}

TEST_CASE("build dependencies iterate") {
    const Dict multi = toml("multi_deps = { Python = ['3.9', '2.7'] }\nbuilddependencies = ['m/1']").parameters;
    const auto rounds = build_dependencies_of(multi);
    REQUIRE(rounds.size() == 2);
    CHECK((rounds[1].at(0).version == "2.7" && rounds[1].at(1).name == "m"));
    const Dict lists = toml("builddependencies = [['a/1'], ['a/2', 'b/1']]").parameters;
    CHECK(build_dependencies_of(lists).at(1).size() == 2);
    CHECK((iterates_build_dependencies(multi) && iterates_build_dependencies(lists)));
    CHECK(build_dependencies_of(toml("").parameters).size() == 1);
}

TEST_CASE("wrong shapes are refused with their place") {
    CHECK_THAT(error_of([] { parse_recipe("version = 2.30", "a.toml"); }).render(),
               has("a.toml:1:11") && has("quote the version"));
    CHECK_THAT(error_of([] { parse_recipe("nmae = 'a'", "a.toml"); }).render(), has("needs a 'name'") && has("nmae"));
    CHECK_THAT(recipe_refusal("dependencies = [{ name = 'a', version = 1.10 }]"),
               has("6:41") && has("quote the version"));
    CHECK_THAT(recipe_refusal("dependencies = ['zlib']"), has("6:17") && has("not a dependency"));
    CHECK_THAT(recipe_refusal("configopts = ['a', 1]"), has("a list that holds a whole number"));
    CHECK_THAT(recipe_refusal("sources = [{ filname = 'a' }]"), has("6:14") && has("did you mean 'filename'"));
    CHECK_THAT(recipe_refusal("patches = [{ name = 'a', copy = '.', level = 1 }]"), has("takes no 'level'"));
    CHECK_THAT(recipe_refusal("checksums = [{ any = ['a', { none = true }] }]"), has("cannot hold none"));
    CHECK_THAT(recipe_refusal("exts_list = [{ name = 'a', patches = 'p' }]"), has("'patches' must be a list"));
    CHECK_THAT(recipe_refusal("hiddendependencies = ['a/1']"), has("can only repeat"));
    CHECK_THAT(recipe_refusal("multi_deps = { a = ['1'], b = ['1', '2'] }"), has("same number"));
    CHECK_THAT(recipe_refusal("versionsuffix = '/../../x'"), has("cannot be a path"));
    CHECK_THAT(recipe_refusal("versionsuffix = \"a\\nb\""), has("line break"));
}

TEST_CASE("a parameter set under both its names gets a warning") {
    const Recipe recipe = toml("configopts = 'a'\nconfigure_opts = 'b'");
    CHECK(recipe.parameters["configopts"] == Value("b"));
    REQUIRE(recipe.findings.size() == 1);
    CHECK(recipe.findings[0].id == "repeated-parameter");
}

TEST_CASE("sources and patches are paired with their checksums") {
    const Dict parameters = toml(R"(source_urls = ["https://a/", ["https://b", "download"]]
sources = ["s.tgz", { filename = "t.tgz", download_filename = "v1.tgz", source_urls = "https://c" }]
patches = [{ name = "p.patch", level = 0 }]
postinstallpatches = [{ name = "f", copy = "bin" }]
checksums = [{ "s.tgz" = ["md5", "1"] }, { any = ["2", "3"] }, { none = true }, "4"])")
                                .parameters;
    const auto sources = sources_of(parameters);
    CHECK(sources.at(0).checksum == Value(List{"md5", "1"}));
    CHECK(sources.at(1).checksum["any"] == Value(List{"2", "3"}));
    CHECK(sources[1].source_urls == Strings{"https://c", "https://a/", "https://b/{file}/download"});
    CHECK(sources[1].download_filename == "v1.tgz");
    CHECK(patches_of(parameters).at(0).source_urls == Strings{"https://a/", "https://b/{file}/download"});

    const TemporaryDirectory folder;
    CHECK(read_checksums_json(folder / "h.toml").empty());
    write_file(folder / "checksums.json", R"({"p.patch": "5", "f": "6"})");
    const auto patches = patches_of(parameters, read_checksums_json(folder / "h.toml"));
    CHECK((patches.at(0).level == 0 && patches[0].checksum == Value("5")));
    CHECK((patches.at(1).after_install && patches[1].copy == "bin" && patches[1].checksum == Value("4")));

    write_file(folder / "checksums.json", "{");
    CHECK(error_of([&] { read_checksums_json(folder / "h.toml"); }).position.file == folder / "checksums.json");
    CHECK_THAT(error_of([] { sources_of(toml("sources = ['a']\nchecksums = [{ b = '1' }]").parameters); }).message,
               has("'a' is for b"));
}

TEST_CASE("an extension inherits and has its own templates") {
    const Recipe recipe = toml(R"(sources = ["main.tgz"]
source_urls = ["https://x/%(name)s"]
buildopts = "inherited"
exts_default_options = { source_urls = ["https://e/%(name)s"], source_tmpl = "%(name)s_%(version)s.zip" }
exts_list = ["base", { name = "%(namelower)s-ext", version = "4.5", foo = 1 }, { name = "n", version = "1", nosource = true }])");
    const Templates templates = templates_of(recipe.parameters, {});
    const auto extensions = extensions_of(recipe.parameters, templates);
    const auto parameters_of = [&](std::size_t index) {
        const Dict raw = extension_parameters(recipe.parameters, templates, extensions.at(index));
        return expand(raw, child_templates(templates, raw)).as_dict();
    };
    const Source source = sources_of(parameters_of(1)).at(0);
    CHECK(source.filename == "hello-ext_4.5.zip");
    CHECK(source.source_urls == Strings{"https://e/hello-ext", "https://x/Hello"});
    CHECK(parameters_of(1)["buildopts"] == Value("inherited"));
    CHECK((sources_of(parameters_of(0)).empty() && sources_of(parameters_of(2)).empty()));
    CHECK(recipe.position_of({"exts_list", 1, "foo"}).text() == "h.toml:10:69");
}

TEST_CASE("a component starts from the default specs") {
    const Dict parent = toml(R"(easyblock = "Bundle"
runtest = "check"
default_component_specs = { sources = "%(name)s.tgz", configopts = "a" }
[[components]]
name = "part"
version = "%(version)s"
configure_opts = "b")")
                            .parameters;
    const Dict part = component_parameters(parent, components_of(parent, templates_of(parent, {})).at(0));
    CHECK((part["version"] == Value("1.2.3") && part["configopts"] == Value("b")));
    CHECK(part["sources"] == Value(List{"%(name)s.tgz"}));
    CHECK((!part.contains("easyblock") && !part.contains("runtest") && !part.contains("components")));
}

TEST_CASE("templates come from the recipe and its dependencies") {
    const Dict parameters =
        toml("versionsuffix = '-Python-%(pyver)s'\ncuda_compute_capabilities = ['7.0', '8.6']").parameters;
    const Templates templates = templates_of(parameters, {.dependencies = {{"Python", "3.11.3"}, {"CUDAcore", "11"}}});
    CHECK(expand_text("%(versionsuffix)s %(py_short_ver)s %(cudashortver)s", templates) == "-Python-3.11.3 3.11 11");
    CHECK(expand_text("%(github_account)s %(version_minor_patch)s %(toolchain_name)s", templates) == "hello 2.3 foss");
    CHECK(expand_text("%(cuda_sm_comma_sep)s %(cuda_cc_cmake)s", templates) == "sm_70,sm_86 70;86");
    for (const std::string& name : templates.keys()) CHECK(contains(known_template_names(), name));
    CHECK(
        templates_of({{"versionsuffix", "%(versionsuffix)s%(versionsuffix)s"}}, {})["versionsuffix"].as_text().size() <
        5000);
}

TEST_CASE("percent signs are special only before a template") {
    const Templates templates{{"name", "x"}};
    CHECK(expand_text("10% %% %s %(name)d %%(name)s %%%(name)s %%%%(name)s %", templates) ==
          "10% %% %s %(name)d %(name)s %x %%(name)s %");
    Strings unresolved;
    CHECK(expand(Dict{{"%(name)s", "%(name)s %%(a)s %(install_dir)s %(installdir)s"}}, templates, &unresolved) ==
          Value(Dict{{"x", "%(name)s %%(a)s %(install_dir)s %(installdir)s"}}));
    CHECK(unresolved == Strings{"installdir"});
    const auto grow = [] { expand(List(1000, "%(name)s"), {{"name", std::string(1 << 20, 'x')}}); };
    CHECK_THAT(error_of(grow).message, has("limit of 16 MiB"));
}

TEST_CASE("the core parameters are sorted and well typed") {
    const Strings names = core_parameter_names();
    CHECK(std::is_sorted(names.begin(), names.end()));
    for (const Parameter& parameter : core_parameters()) {
        INFO(parameter.name);
        CHECK(matches_type(parameter.default_value, parameter.type));
        for (const std::string& type : split(parameter.type, '|'))
            CHECK(contains(split_words("text bool integer list table texts any"), type));
    }
    CHECK(value_or_default({}, "moduleclass") == Value("base"));
    CHECK(type_problem(1, "text|texts") == "must be text in quotes or a list of texts, not a whole number");
}
