#include "recipe/children.hpp"
#include "recipe/sources.hpp"
#include "rule_site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// The rule must turn one recipe into the other.
void check_change(const std::string& before, const std::string& then, const std::string& after,
                  const std::string& when = {}) {
    INFO(then);
    RuleSite site;
    site.run_one(when, then, before);
    CHECK(Value(site.parameters) == Value(recipe::parse_recipe(site.identity + after, "expected.toml").parameters));
}

resolve::Effect first_effect(const resolve::Edits& edits) {
    return edits.effects.at(0);
}

Value checksums_of_patches(const Dict& parameters) {
    Dict found;
    for (const recipe::Patch& patch : recipe::patches_of(parameters))
        found.set(base_name(patch.filename), patch.checksum);
    return found;
}

}  // namespace

TEST_CASE("rules change text and lists and tables") {
    check_change("", "set.configure_opts = '-a', hidden = true", "configopts = '-a'\nhidden = true");
    check_change("configopts = '-b'", "append.configopts = '-c', prepend.configopts = '-a'", "configopts = '-a -b -c'");
    check_change("configopts = ['-a', '']", "append.configopts = '-c'", "configopts = ['-a -c', '-c']");
    check_change("versionsuffix = '-a'", "append.versionsuffix = '-b'", "versionsuffix = '-a-b'");
    check_change("", "append.postinstallcmds = 'a b'", "postinstallcmds = ['a b']");
    check_change("site_contacts = 'a'", "append.site_contacts = 'b'", "site_contacts = ['a', 'b']");
    check_change("modextrapaths.PATH = 'a'", "append.modextrapaths.PATH = 'b'", "modextrapaths.PATH = ['a', 'b']");
    check_change("configopts = '--with-x --with-xml'", "remove.configopts = '--with-x'", "configopts = '--with-xml'");
    check_change(R"(configopts = '-DA="x y" -DB=1')", "remove.configopts = '-DA=*'", "configopts = '-DB=1'");
    check_change(R"(configopts = '-DA=$(a b) -DA=x\ y -DB=1')", "remove.configopts = '-DA=*'", "configopts = '-DB=1'");
    check_change(R"(configopts = 'A="-x -g -y" B=1')", "remove.configopts = '-g'", R"(configopts = 'A="-x -y" B=1')");
    check_change(R"(configopts = 'A="-O2 -g" B=1')", R"(remove.configopts = 'A="* -g"')", "configopts = 'B=1'");
    check_change(R"(configopts = 'A="-x -D1" B="y z" -D2 C')", "remove.configopts = '-D*'",
                 R"(configopts = 'A="-x -D1" B="y z" C')");
    check_change("configopts = ['-O3 -g']", "replace.configopts = {from = '-O3', to = '-O2'}",
                 "configopts = ['-O2 -g']");
    check_change("runtest = 'check'\nskipsteps = ['test']", "unset = 'runtest', set.skipsteps = {none = true}", "");
    check_change(
        "toolchainopts = {pic = true, opt = true, extra_cflags = '-a'}",
        "set.toolchainopts.usempi = true, remove.toolchainopts = 'opt', append.toolchainopts.extra_cflags = '-b'",
        "toolchainopts = {pic = true, usempi = true, extra_cflags = '-a -b'}");
    check_change("sanity_check_paths = {files = ['a', 'b'], dirs = []}", "remove.sanity_check_paths.files = 'a'",
                 "sanity_check_paths = {files = ['b'], dirs = []}");
    check_change(
        "modextravars.A = 'a'\nmodloadmsg = 'one'",
        "module_variables.B = 2, module_message = 'two', module_lua_footer = 'family(\"x\")', module_thread_limits = 4",
        "modextravars = {A = 'a', B = '2'}\nmodloadmsg = \"one\\ntwo\"\nmodluafooter = "
        "'family(\"x\")'\nmodule_thread_limits = 4");
    check_change("local_variables.build_type = 'Debug'", "set.build_type = 'Release'",
                 "local_variables = {}\nbuild_type = 'Release'");
}

TEST_CASE("a change that cannot be made names the rule and the recipe") {
    RuleSite site;
    const Error error = error_of([&] { site.run_one("", "append.runtest = 'a'", "runtest = true"); });
    CHECK_THAT(error.render(), has("rules.toml:2:"));
    CHECK_THAT(error.message, has("the rule r cannot be applied to hello.toml: 'runtest' holds"));
    CHECK(first_effect(site.run_one("", "remove.configopts = '-a'")).did ==
          Strings{R"(remove "-a" from configopts (no change))"});
}

TEST_CASE("rules change dependencies wherever they are listed") {
    check_change("dependencies = ['a/1']", "add_dependencies = ['a/2', 'b/1'], add_build_dependencies = 'c/1'",
                 "dependencies = ['a/1', 'b/1']\nbuilddependencies = ['c/1']");
    check_change("builddependencies = [['a/1'], ['a/2', 'b/1']]",
                 "drop_dependencies = 'b', add_build_dependencies = 'c/1'",
                 "builddependencies = [['a/1', 'c/1'], ['a/2', 'c/1']]");
    check_change("dependencies = ['a/1', 'b/1']\nhiddendependencies = ['a/1']", "drop_dependencies = 'a'",
                 "dependencies = ['b/1']\nhiddendependencies = []");
    check_change("dependencies = [{name = 'CUDA', version = '11', toolchain = 'system'}, 'MPICH/4']",
                 "swap_dependencies = {CUDA = 'CUDA/12', MPICH = {external = 'cray-mpich/8'}}",
                 "dependencies = [{name = 'CUDA', version = '12', toolchain = 'system'}, {external = 'cray-mpich/8'}]");
}

TEST_CASE("a rule makes a dependency of any version a build dependency") {
    const std::string move = "move_to_build_dependencies = ['CUDA', 'cu*']";
    check_change("dependencies = ['a/1', {name = 'CUDA', version = '11', toolchain = 'system'}, 'cuDNN/8']", move,
                 "dependencies = ['a/1']\n"
                 "builddependencies = [{name = 'CUDA', version = '11', toolchain = 'system'}, 'cuDNN/8']");
    check_change("dependencies = ['CUDA/12']\nbuilddependencies = [['a/1'], ['a/2', 'CUDA/12']]", move,
                 "dependencies = []\nbuilddependencies = [['a/1', 'CUDA/12'], ['a/2', 'CUDA/12']]");
    check_change("dependencies = ['a/1']", move, "dependencies = ['a/1']");
}

TEST_CASE("a dependency does not get the line of one that was dropped before it") {
    RuleSite site;
    site.run_one("", "drop_dependencies = 'a'", "dependencies = [\n'a/1',\n'b/1']");
    CHECK(site.last_recipe.position_of({"dependencies", 0}).line == 4);
}

TEST_CASE("checksums stay with their files") {
    RuleSite site;
    write_file(site.folder / "site/fix.patch", "one");
    const std::string files =
        "sources = ['s.tar']\npatches = ['a.patch', 'b.patch']\npostinstallpatches = ['p.patch']\n";
    const std::string recipe = files + "checksums = ['S', 'A', 'B', 'P']";
    const std::string add = "add_patches = [{name = 'fix.patch', checksum = 'F', level = 1}]";

    const resolve::Edits edits = site.run_one("", add + ", remove.patches = 'a.*'", recipe);
    CHECK(checksums_of_patches(site.parameters) == Dict{{"b.patch", "B"}, {"fix.patch", "F"}, {"p.patch", "P"}});
    CHECK(recipe::patches_of(site.parameters).at(1).filename == site.folder / "site/fix.patch");
    site.run_one("", "prepend.patches = 'c.patch', replace.patches = {from = 'b.', to = 'd.'}", recipe);
    CHECK(checksums_of_patches(site.parameters) ==
          Dict{{"c.patch", {}}, {"a.patch", "A"}, {"d.patch", "B"}, {"p.patch", "P"}});
    site.run_one("", add, files);
    CHECK(site.parameters["checksums"] == List{Value(), Value(), Value(), Value("F")});
    site.run_one("name = 'numpy'", add, "exts_list = [{name = 'numpy', version = '1', checksums = ['S']}]");
    CHECK(site.parameters["exts_list"].items().at(0)["checksums"] == Value(Strings{"S", "F"}));

    const auto digest = [&] { return first_effect(site.run_one("", add + ", remove.patches = 'a.*'", recipe)).digest; };
    CHECK(digest() == first_effect(edits).digest);
    write_file(site.folder / "site/fix.patch", "two");
    CHECK(digest() != first_effect(edits).digest);
}

TEST_CASE("rules run once and in order") {
    RuleSite site;
    const resolve::Edits edits = site.run(R"(
        [[rule]]
        id = 'early'
        why = 'too early'
        when.dependency = 'CUDA'
        then.hidden = true
        [[rule]]
        id = 'add'
        why = 'GPUs'
        then.add_dependencies = 'CUDA/12'
        [[rule]]
        id = 'late'
        why = 'memory'
        link = 'https://example.org/1'
        when.dependency = 'CUDA'
        then = {environment = {A = 1, B = {none = true}}, exclude_tests = 't*', before.build = 'ulimit -a', allow_failures = 0})");
    CHECK(edits.unmatched.size() == 1);
    Value effect = encode(edits.effects.at(1));
    effect.as_dict().erase("digest");
    CHECK(effect == parse_json(R"({"rule": "late", "why": "memory", "link": "https://example.org/1",
        "did": ["set $A", "unset $B", "exclude t*", "before build, run ulimit -a", "allow test failures: 0"],
        "environment": {"A": "1", "B": null}, "exclude_tests": ["t*"], "before": {"build": ["ulimit -a"]}, "allow_failures": 0})"));
}

TEST_CASE("a rule that names an extension applies to it inside any bundle") {
    const std::string bundle = "exts_default_options.buildopts = '-a'\nexts_list = [{name = 'six', version = '1'}, ";
    const std::string before = bundle + "{name = 'numpy', version = '1.2'}]\n";
    const std::string after = bundle + "{name = 'numpy', version = '1.2', buildopts = '-a -b'}]\n";
    for (const char* when : {"name = 'numpy', version = '1.2'", "extension = 'numpy/1', name = 'hello'",
                             "name = 'num*', easyblock = 'PythonPackage'", "extension = true, not.extension = 'six'",
                             "name = 'numpy', parameter.buildopts = '-a'"}) {
        check_change(before, "append.buildopts = '-b'", after, when);
    }
    for (const char* when : {"name = 'numpy', version = '2.6'", "extension = 'numpy', name = 'other'",
                             "name = 'numpy', extension = false"}) {
        check_change(before, "append.buildopts = '-b'", before, when);
    }
    for (const char* when : {"name = '*'", "not.name = 'six'", "any = [{name = 'x'}, {cpu.vendor = 'amd'}]"}) {
        check_change(before, "set.runtest = 'check'", before + "runtest = 'check'", when);
    }
    check_change(before, "unset = 'buildopts'", bundle + "{name = 'numpy', version = '1.2', buildopts = ''}]",
                 "name = 'numpy'");
    check_change(before, "add_dependencies = 'a/1', hidden = true", before + "dependencies = ['a/1']",
                 "name = 'numpy'");
}

TEST_CASE("a rule that names a component applies to it inside any bundle") {
    const std::string bundle =
        "default_easyblock = 'PythonPackage'\npostinstallcmds = ['own']\ndefault_component_specs.buildopts = '-a'\n"
        "components = [{name = 'six', version = '1'}, {name = 'zlib', version = '1.2'";
    const std::string before = bundle + "}]\n";
    for (const char* when : {"name = 'zlib', version = '1.2'", "component = 'zlib/1', name = 'hello'",
                             "name = 'z*', easyblock = 'PythonPackage'", "component = true, not.component = 'six'",
                             "name = 'zlib', parameter.buildopts = '-a'"}) {
        check_change(before, "append.buildopts = '-b'", bundle + ", buildopts = '-a -b'}]", when);
    }
    for (const char* when : {"name = 'zlib', version = '2.6'", "component = 'zlib', name = 'other'",
                             "name = 'zlib', component = false", "extension = 'zlib'"}) {
        check_change(before, "append.buildopts = '-b'", before, when);
    }
    check_change(before, "append.postinstallcmds = 'more'", bundle + ", postinstallcmds = ['more']}]", "name = 'zlib'");
    check_change(before, "add_dependencies = 'a/1', hidden = true", before + "dependencies = ['a/1']", "name = 'zlib'");
}

TEST_CASE("a bundle with the name of its extension gets the rule once") {
    RuleSite site;
    const resolve::Edits edits =
        site.run_one("name = 'hello', version = '2.6'",
                     "exclude_tests = 't', append.buildopts = '-b', module_message = 'hi', hidden = true",
                     "exts_list = [{name = '%(name)s', version = '%(version)s'}]");
    REQUIRE(edits.effects.size() == 1);
    CHECK(first_effect(edits).extension == "hello");
    CHECK(site.parameters["exts_list"].items().at(0) ==
          Dict{{"name", "%(name)s"}, {"version", "%(version)s"}, {"buildopts", "-b"}});
    CHECK(site.parameters["buildopts"].is_none());
    CHECK(site.parameters["modloadmsg"] == "hi");
    CHECK(site.parameters["hidden"] == true);
}

TEST_CASE("a script hook changes with each file that its command names, however that is quoted") {
    RuleSite site;
    for (const std::string command : {R"(sh "my hook.sh")", R"(cat my\ hook.sh|sh)", R"(run --with="my hook.sh")",
                                      R"(bash -c "cd . && sh \"my hook.sh\" -v")"}) {
        const auto digest_with = [&](const std::string& text) {
            write_file(site.folder / "site/my hook.sh", text);
            const std::string hook =
                "[[script]]\nid = 's'\nwhy = 'because'\nsteps = 'build'\ncommand = '" + command + "'";
            return first_effect(site.run(hook)).digest;
        };
        INFO(command);
        CHECK(digest_with("one") == digest_with("one"));
        CHECK(digest_with("one") != digest_with("two"));
    }
}
