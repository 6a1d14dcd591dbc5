#include "rule_site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

void check_conditions(RuleSite& site, const std::string& recipe, const Strings& holding, const Strings& failing) {
    for (const Strings* conditions : {&holding, &failing}) {
        for (const std::string& when : *conditions) {
            INFO(when);
            CHECK(site.matches(when, recipe) == (conditions == &holding));
        }
    }
}

std::string why_not(RuleSite& site, const std::string& when, const std::string& recipe = {}) {
    return site.run_one(when, "max_parallel = 1", recipe).unmatched.at(0).why;
}

std::string load_error(RuleSite& site) {
    const Error error = error_of([&] { site.load(); });
    CHECK(error.status == ExitStatus::bad_input);
    return error.render();
}

std::string rule_named(const std::string& id, const std::string& why = "because") {
    return "[[rule]]\nid = '" + id + "'\nwhy = '" + why + "'\nthen.max_parallel = 1\n";
}

}  // namespace

TEST_CASE("conditions on the recipe see expanded templates and the toolchain's components") {
    RuleSite site;
    site.components = {{.name = "CUDAcore", .version = "11.1.1"}};
    check_conditions(
        site, R"(
        versionsuffix = '-Python-%(pyver)s'
        dependencies = ['Python/3.9.5', 'helper/%(version)s', {external = 'cray-hdf5/1.12'}]
        builddependencies = ['CMake/3.20.1']
        configopts = '--with-v=%(version_major)s'
        toolchainopts = {pic = true}
        maxparallel = 4
        patches = [{name = 'a.patch', level = 1}])",
        {"",
         "name = 'hel*'",
         "name = ['x', 'hello']",
         "version = '2.6'",
         "version = '>=2.5,<2.7'",
         "version = ['1', '2.6.*']",
         "versionsuffix = '-Python-3.9*'",
         "toolchain = 'foss'",
         "toolchain = 'foss/2021a'",
         "toolchain.version = '>=2020b'",
         "dependency = 'CUDA'",
         "dependency = 'CUDAcore/11'",
         "dependency = {name = 'helper', version = '2.6'}",
         "dependency = 'cray-hdf5/1.12'",
         "dependency = {name = 'CMake', build_only = true}",
         "parameter.configopts = '*-v=2'",
         "parameter.configure_opts = true",
         "parameter.toolchainopts.pic = true",
         "parameter.toolchainopts.usempi = false",
         "parameter.maxparallel = '<8'",
         "parameter.maxparallel = 4",
         "parameter.moduleclass = 'base'",
         "parameter.patches = 'a.*'",
         "any = [{name = 'x'}, {version = '2'}]",
         "all = [{dependency = 'CUDA'}, {dependency = 'Python'}]",
         "not.name = 'x'",
         "not = {name = 'hello', version = '1'}"},
        {"name = 'Hello'", "name = 'hel'", "version = '2.60'", "name = 'hello', version = '<2.6'", "versionsuffix = ''",
         "toolchain = 'system'", "toolchain = 'foss/2021b'", "dependency = {name = 'CUDA', version = '3.9'}",
         "dependency = {name = 'CMake', build_only = false}", "parameter.runtest = '*'", "parameter.maxparallel = '>4'",
         "any = [{name = 'x'}, {version = '3'}]", "not = [{name = 'x'}, {version = '2'}]", "extension = true"});
    site.identity = "name = 'hello'\nversion = '2.4.0-rc1'\ntoolchain = 'system'\n";
    CHECK(site.matches("version = '>=2.4', toolchain = 'system'"));
    CHECK(site.host_questions == 0);
}

TEST_CASE("conditions on the site") {
    RuleSite site;
    site.environment = {{"CLUSTER", "vega-gpu"}, {"DB_PASS", "hunter2hunter2"}};
    site.settings.assign(setting::prefix, "/apps/2024", "test");
    site.settings.assign(setting::filter_deps, "zlib,M4", "test");
    check_conditions(
        site, "",
        {"environment.CLUSTER = 'vega*'", "environment.CLUSTER = true", "environment.OTHER = false",
         "installpath = '/apps/*'", "installpath = '/apps/2024'", "installpath = '/apps/2024/*'",
         "setting.rpath = true", "setting.filter-deps = 'M4'"},
        {"environment.OTHER = '*'", "installpath = '/home/*'", "setting.rebuild = true", "setting.parallel = '<4'"});
    CHECK(why_not(site, "environment.DB_PASS = 'x'") ==
          R"(environment.DB_PASS must be "x", but its value is a secret)");
}

TEST_CASE("conditions on the hardware") {
    RuleSite site;
    check_conditions(site, "",
                     {"cpu.vendor = 'AMD'", "cpu.arch = 'x86_64'", "cpu.microarchitecture = 'zen*'",
                      "cpu.compatible_with = 'x86_64_v3'", "cpu.compatible_with = 'zen2'", "cpu.features = 'avx2'",
                      "gpu = false", "gpu.count = 0", "host.name = 'zen2'", "host.cores = '>1'"},
                     {"cpu.vendor = 'intel'", "cpu.microarchitecture = 'zen'", "cpu.compatible_with = 'zen3'",
                      "cpu.features = 'avx512f'", "gpu = true", "gpu.name = '*'", "gpu.memory_mib = '<12288'"});

    site.host.gpus = {
        {"nvidia", "Tesla K80", "3.7", 11441, "470.57"}, {"nvidia", "A100", "8.0", 40960}, {"amd", "MI250", "gfx90a"}};
    check_conditions(site, "",
                     {"gpu.name = '*K80*', gpu.memory_mib = '<12288'", "gpu.compute_capability = '>=8'",
                      "gpu.compute_capability = '3.7'", "gpu.target = 'gfx9*'", "gpu.count = 3",
                      "gpu = {vendor = 'nvidia', count = 2}", "gpu.driver = '<500'"},
                     {"gpu.name = 'A100', gpu.memory_mib = '<12288'", "gpu.vendor = 'amd', gpu.memory_mib = '<12288'",
                      "gpu.vendor = 'amd', gpu.compute_capability = '<8'", "gpu = {name = 'A100', count = '>1'}"});
}

TEST_CASE("what is costly to know is asked last") {
    RuleSite site;
    const std::string recipe = "easyblock = 'CMakeMake'";
    CHECK_FALSE(site.matches("easyblock = 'ConfigureMake', any = [{gpu = true}], name = 'other'", recipe));
    CHECK(site.matches("easyblock = 'CMakeMake'", recipe));
    CHECK(site.host_questions + site.easyblock_questions == 0);
    CHECK(site.matches("easyblock = 'ConfigureMake'", recipe));
    CHECK_FALSE(site.matches("easyblock = 'Bundle'", recipe));
    CHECK(site.easyblock_questions == 2);
}

TEST_CASE("a rule that does not match says which condition failed and what it found") {
    RuleSite site;
    CHECK(why_not(site, "name = 'hello', cpu.vendor = 'intel'") == R"(cpu.vendor must be "intel", but it is "amd")");
    CHECK(why_not(site, "dependency = 'CUDA'") == R"(dependency must be "CUDA", but found foss/2021a)");
    CHECK_THAT(why_not(site, "gpu.name = '*K80*'"), has("there is none"));
    CHECK_THAT(why_not(site, "not.version = '2'"), has(R"(must not be that {"version":)"));
    CHECK_THAT(why_not(site, "any = [{name = 'a'}, {version = '1'}]"),
               has(R"("hello"; version must be "1", but it is "2.6.1")"));
    CHECK(why_not(site, "name = 'numpy', version = '2'", "exts_list = [{name = 'numpy', version = '1.2'}]") ==
          R"(for the extension numpy, version must be "2", but it is "1.2")");
    site.host = profile("broadwell-k80");
    CHECK_THAT(why_not(site, "gpu.name = '*V100*'"), has("Tesla K80 (vendor nvidia, compute_capability 3.7"));
}

TEST_CASE("mistakes in a rule are errors on load with their place") {
    RuleSite site;
    const std::vector<std::pair<std::string, std::string>> mistakes = {
        {"when.nmae = 'a'", "did you mean 'name'?"},
        {"when.cpu.vendr = 'amd'", "did you mean 'vendor'?"},
        {"when.cpu.vendor = 'intle'", "did you mean 'intel'?"},
        {"when.cpu.microarchitecture = 'broadwel'", "did you mean 'broadwell'?"},
        {"when.gpu.vendor = 'nvida'", "did you mean 'nvidia'?"},
        {"when.gpu.memory_mib = '<12GB'", "without a unit"},
        {"when.gpu.compute_capability = 'gfx90a'", "gpu.target"},
        {"when.version = 2.10", "text in quotes"},
        {"when.version = '>=3,<2'", "is no range"},
        {"when.version = '=>2'", "is no range"},
        {"when.name = []", "could never match"},
        {"when.setting.rpaht = true", "did you mean 'rpath'?"},
        {"when.any = [{verison = '1'}]", "did you mean 'version'?"},
        {"when.not.extension = 'numpy'", "only under 'not'"},
        {"when.parameter.configopt = 'x'", "did you mean 'configopts'?"},
        {"then.exclude_test = ['a']", "did you mean 'exclude_tests'?"},
        {"then.exclude_tests = ['']", "cannot be empty"},
        {"then.append.dependancies = ['a/1']", "did you mean 'dependencies'?"},
        {"then.set.hidden = 'yes'", "true or false"},
        {"then.set.configopts.by_arch.x86_64 = 'a'", "cpu.arch"},
        {"then.unset = 'version'", "every recipe needs it"},
        {"then.replace.configopts = {from = 'a', too = 'b'}", "unknown key"},
        {"then.add_dependencies = ['zlib']", "not a dependency"},
        {"then.add_patches = ['none.patch']", "which is not a file"},
        {"then.before.biuld = 'true'", "did you mean 'build'?"},
        {"then.after.module = 'true'", "runs no commands"},
        {"then.environment.'A B' = '1'", "not a valid variable name"},
        {"then.max_parallel = 0", "at least 1"},
        {"then = {}", "asks for nothing"},
        {"lnik = 'a'", "did you mean 'link'?"}};
    for (const auto& mistake : mistakes) {
        INFO(mistake.first);
        write_file(site.folder / "site/a.toml",
                   "[[rule]]\nid = 'r'\nwhy = 'because'\n" + mistake.first +
                       (mistake.first.starts_with("then") ? "\n" : "\nthen.hidden = true\n"));
        const std::string error = load_error(site);
        CHECK_THAT(error, has("a.toml:4:"));
        CHECK_THAT(error, has(mistake.second));
    }
    write_file(site.folder / "site/a.toml", "[rule]\nid = 'r'\n");
    CHECK_THAT(load_error(site), has("[[rule]]"));
}

TEST_CASE("a site's rules stack over the shipped ones and can replace or disable them") {
    RuleSite site;
    write_file(site.folder / "share/blocksmith/hooks/a.toml",
               rule_named("one") + rule_named("two") + rule_named("three"));
    write_file(site.folder / "share/blocksmith/hooks/examples/b.toml", rule_named("example"));
    write_file(site.folder / "site/b.TOML", "disable = ['two']\n" + rule_named("one", "ours"));
    write_file(site.folder / "site/a.toml", rule_named("first"));
    site.settings.assign(setting::hooks, site.folder / "site/a.toml", "test");
    CHECK(site.ids() == Strings{"three", "first", "one"});

    site.settings.assign(setting::disable_rules, "three", "test");
    CHECK(site.ids() == Strings{"first", "one"});
    write_file(site.folder / "site/c.toml", rule_named("one"));
    CHECK_THAT(load_error(site), has("the other rule is at " + (site.folder / "site/b.TOML:3")));
    write_file(site.folder / "site/c.toml", "disable = 'frist'");
    CHECK_THAT(load_error(site), has("c.toml:1:11: error: cannot disable 'frist'"));
}

TEST_CASE("Python hooks that nothing would call are refused, and other hooks are left to their loaders") {
    RuleSite site;
    write_file(site.folder / "site/hook.cpp", "");
    site.settings.assign(setting::hooks, site.folder / "site/hook.cpp", "test");
    write_file(site.folder / "site/helper.py", "def helper(): pass\n");
    CHECK(site.ids().empty());

    write_file(site.folder / "site/eb.py", "def parse_hook(ec): pass\n");
    CHECK_THAT(load_error(site), has("name the file itself in --hooks"));
    write_file(site.folder / "site/a.toml",
               "[[script]]\nid = 's'\nwhy = 'because'\ncommand = 'python3 eb.py'\nsteps = 'build'\n");
    CHECK(site.ids() == Strings{"s"});

    site.settings.assign(setting::hooks, site.folder / "site/helper.py", "another test");
    CHECK(site.ids().empty());
    site.settings.assign(setting::hooks, site.folder / "missing", "test");
    CHECK_THAT(load_error(site), has("does not exist"));
}
