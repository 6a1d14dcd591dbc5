#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// A line for each file, from a real validator.
Strings verdicts(const Site& site, const std::string& schema, const Strings& files) {
    std::string line =
        "/usr/bin/python3 " + shell_quote(source_path("tests/cli/validate.py")) + " " + shell_quote(schema);
    for (const std::string& file : files) line.append(" ").append(shell_quote(file));
    const Ran ran = site.shell(line);
    INFO(ran.errors);
    REQUIRE(ran.status == 0);
    return split(trim(ran.output), '\n');
}

std::string schema_of(const std::string& kind) {
    return build_path("share/blocksmith/schemas/" + kind + ".json");
}

void check_valid(const Site& site, const std::string& kind, const Strings& files) {
    REQUIRE_FALSE(files.empty());
    CHECK(verdicts(site, schema_of(kind), files) == Strings(files.size(), "ok"));
}

Strings shipped(const std::string& patterns) {
    Strings files;
    for (const std::string& pattern : split_words(patterns)) {
        const Strings found = glob_paths(source_path(""), pattern);
        REQUIRE_FALSE(found.empty());
        files.insert(files.end(), found.begin(), found.end());
    }
    return files;
}

/// Each text follows `start` in a file of its own. Schema and program, called with `command` and that file, must both
/// accept the first and refuse the others.
void check_mistakes(const std::string& kind, const std::string& command, const std::string& start,
                    const Strings& texts) {
    const Site site;
    site.recipe("a/1", "easyblock = 'Bundle'");
    Strings files;
    for (const std::string& text : texts) {
        INFO(text);
        site.write(files.emplace_back(std::to_string(files.size()) + ".toml"), join({start, text}, "\n"));
        CHECK((site.blocksmith(split_words(command + files.back())).status == 0) == (files.size() == 1));
    }
    const Strings found = verdicts(site, schema_of(kind), files);
    for (std::size_t index = 0; index < texts.size(); ++index) {
        INFO(texts[index] << "\n" << found.at(index));
        CHECK((found.at(index) == "ok") == (index == 0));
    }
}

}  // namespace

TEST_CASE("the schemas accept the shipped files") {
    const Site site;
    check_valid(site, "recipe",
                shipped("configs/recipes/*/*.toml tests/fixtures/tensorflow/recipes/*.toml "
                        "tests/promises/samples/sample-*.toml"));
    check_valid(site, "rules", shipped("hooks/*.toml hooks/examples/*.toml tests/promises/samples/rules.toml"));
    check_valid(site, "settings", shipped("configs/site.toml tests/promises/samples/settings.toml"));
    check_valid(site, "node-types", shipped("configs/cluster/*.toml"));
    check_valid(site, "toolchains", shipped("configs/toolchains/*.toml"));
    check_valid(site, "toolchain-parts", shipped("configs/toolchains/parts/*.toml"));
    site.succeed({"host", "--save=here.toml"});
    Strings profiles = shipped("configs/hosts/*.toml tests/promises/samples/node.toml");
    profiles.emplace_back("here.toml");
    check_valid(site, "host", profiles);
}

TEST_CASE("the schema accepts converted easyconfigs") {
    const Site site;
    Strings files;
    for (const std::string& file : shipped("tests/fuzz/seeds/*/*.eb tests/promises/samples/*.eb")) {
        const Ran ran = site.blocksmith({"convert", file});
        if (ran.status == 0) site.write(files.emplace_back(base_name(file) + ".toml"), ran.output);
    }
    CHECK(files.size() >= 6);
    check_valid(site, "recipe", files);
}

TEST_CASE("a new recipe or rule names a schema that accepts it") {
    const Site site;
    for (const char* kind : {"recipe", "rule"}) {
        const std::string file = site.succeed({"new", kind, "a", "--json"}).json()["file"].as_text();
        const std::string line = split(read_file(file), '\n').front();
        REQUIRE(line.starts_with("#:schema file://"));
        const Ran path =
            site.shell("url=" + shell_quote(line.substr(line.find("//") + 2)) + R"(; printf %b "${url//%/\\x}")");
        CHECK(verdicts(site, path.output, {file}) == Strings{"ok"});
    }
}

TEST_CASE("the schema of recipes refuses typical mistakes") {
    const std::string rest = "version = '1'\ntoolchain = 'system'\n";
    check_mistakes(
        "recipe", "check ", "name = 'b'\neasyblock = 'CMakeMake'",
        {rest + "configure_opts = { by_arch = { '*' = '-DA=1' } }\nsrcdir = { none = true }\nsources = 'b.tgz'",
         "version = 2.30\ntoolchain = 'system'", "version = '1'", "version = '1'\ntoolchain = 'foss'",
         rest + "dependancies = []", rest + "dependencies = ['zlib']", rest + "dependencies = [{ name = 'zlib' }]",
         rest + "sanity_check_paths = { file = [] }", rest + "patches = [{ name = 'a.patch', level = '1' }]",
         rest + "srcdir = 1", rest + "exts_list = [{ version = '1' }]", rest + "hidden = 'yes'"});
}

TEST_CASE("the schema of rules refuses typical mistakes") {
    const std::string then = "why = 'w'\nthen.hidden = true\n";
    check_mistakes(
        "rules", "show a-1.toml --hooks=", "[[rule]]\nid = 'r'",
        {then + "when = { cpu.vendor = 'AMD', not.gpu.memory_mib = '<9', dependency = ['a', { name = 'b' }] }",
         "then.hidden = true", "why = 'w'", then + "when.nmae = 'a'", then + "when.version = 2.6",
         then + "when.cpu.microarchitecture = 'zen22'", then + "when.gpu.memory_mib = '12G'",
         then + "when.setting.rpth = true", then + "then.exclude_test = ['a']", then + "then.max_parallel = 0",
         then + "then.after.module = 'true'"});
}

TEST_CASE("the schemas of profiles and settings refuse typical mistakes") {
    const std::string valid = "cores = 2\ncpu.arch = 'x86_64'\n";
    check_mistakes("host", "host --host=", "name = 'n'",
                   {valid + "gpus = [{ name = 'K80', count = 2 }]", "cores = 2", "cores = 2\ncpu.arch = 'x86-64'",
                    valid + "memory = 1", valid + "gpus = [{ compute_capability = 3.7 }]", valid + "fabrics = ['ib']"});
    check_mistakes("settings", "config --configfiles=", "",
                   {"robot = true\nhooks = []\njob-max-walltime = 2", "prefx = '/p'", "parallel = 0", "rpath = 'no'",
                    "color = 'nevr'", "umask = 22", "[config]\nprefix = '/p'"});
}

TEST_CASE("the schemas of node types and toolchains refuse an unknown key") {
    const Site site;
    const Dict mistakes{{"node-types", "[node-type.a]\npartiton = 'p'"},
                        {"toolchains", "a = { parts = ['gcc'], optinal = true }"},
                        {"toolchain-parts", "[a]\nrole = 'mpi'\ncases = [{ when.verison = '1' }]"}};
    for (const auto& [kind, text] : mistakes) {
        site.write("a.toml", text.as_text());
        CHECK_THAT(verdicts(site, schema_of(kind), {"a.toml"}).at(0), has("a.toml: at /"));
    }
}

TEST_CASE("a site's own schema has the parameters of its easyblocks") {
    const Site site;
    site.succeed({"new", "easyblock", "solver", "--extends=CMakeMake"});
    site.succeed({"generate", "schemas", "own", "--include-easyblocks=solver.cpp"});
    const Strings files{site.recipe("solver/1", "with_example = true"), site.recipe("solver/2", "with_exmaple = true")};
    CHECK(verdicts(site, schema_of("recipe"), files) == Strings{"ok", "ok"});
    const Strings own = verdicts(site, "own/recipe.json", files);
    CHECK(own.at(0) == "ok");
    CHECK_THAT(own.at(1), has("with_exmaple"));
}
