#include "support/forge_stand_in.hpp"
#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// Writes NAME-1.eb, where `rest` starts on line 3.
std::string site_easyconfig(const Site& site, const std::string& name, const std::string& rest,
                            const std::string& directory = "") {
    site.write(directory + name + "-1.eb", "easyblock = 'Bundle'\nname, version, toolchain, homepage, description = '" +
                                               name + "', '1', SYSTEM, 'x', 'x'\n" + rest + "\n");
    return name + "-1.eb";
}

Value record_in(const Site& site, const std::string& module) {
    return parse_json(read_file(site.installed(module + "/.blocksmith/record.json")));
}

}  // namespace

TEST_CASE("build commands can call module and ml") {
    Site site;
    site.write("external/libsci/1.lua", "setenv('LIBSCI', 'loaded')\n");
    site.write("external/rocm/1.lua", "setenv('ROCM', 'loaded')\n");
    site.environment["MODULEPATH"] = site.path("external");
    site.write("script", "#!/bin/bash\nml rocm && echo script $ROCM\n");
    const std::string recipe = site_easyconfig(site, "a",
                                               R"(dependencies = [('libsci/1', EXTERNAL_MODULE)]
postinstallcmds = ['(%s) >> %%(installdir)s/seen' % c for c in [
    'module unload libsci && module unload never && echo unloaded $LIBSCI', 'echo next $LIBSCI',
    'module load absent || echo failed', ')" + site.path("script") +
                                                   R"(']]
sanity_check_commands = ['module load rocm && test $ROCM = loaded'])");
    site.succeed({"install", recipe});
    CHECK(read_file(site.installed("a/1/seen")) == "unloaded\nnext loaded\nfailed\nscript loaded\n");
    site.succeed({"verify", "a/1"});
}

TEST_CASE("an install records the variables that its easyconfig read, and changes with them") {
    Site site;
    site.environment["STACK"] = "24.03";
    const std::string recipe = site_easyconfig(site, "a", "import os\nmodextravars = {'OF': os.environ['STACK']}");
    site.succeed({"install", recipe});
    CHECK_THAT(read_file(site.module_file("a/1")), has(R"(setenv("OF", "24.03"))"));
    CHECK(record_in(site, "a/1")["recipe"]["variables"] == Value(Strings{"STACK"}));
    site.environment["STACK"] = "25.03";
    CHECK_THAT(site.succeed({"plan", recipe}).output, has("modextravars changed"));
}

TEST_CASE("Python reads an easyconfig that does more") {
    Site site;
    site.environment["STACK"] = "24.03";
    const std::string recipe = site_easyconfig(site, "a", R"(import os, subprocess
from easybuild.tools.systemtools import get_cpu_architecture
said = subprocess.check_output(['echo', os.getenv('STACK')]).decode().strip()
with open('touched', 'w') as out:
    out.write('x')
os.environ['LOST'] = '1'
usage = ' '.join([said, ARCH, get_cpu_architecture(), SOURCE_TGZ, 'é\n'])
checksums = [('1', '2')]
moduleclass = 'nonsense')");
    const Value shown = site.succeed({"show", "--json", recipe, "--host=neoverse-v1"}).json();
    CHECK(shown["parameters"]["usage"] == "24.03 aarch64 AArch64 a-1.tgz é\n");
    CHECK(to_json(shown["parameters"]["checksums"]) == R"([{"any":["1","2"]}])");
    CHECK(to_json(shown["parameters"]["local_variables"]) == R"({"said":"24.03"})");
    CHECK(shown["variables"] == Value(Strings{"STACK"}));
    CHECK(findings_in(shown) == Strings{"note read-by-python", "warning variable-not-passed"});
    CHECK_THAT(site.blocksmith({"check", recipe}).all(), has("a-1.eb:11: error: 'nonsense' is not a module class"));
    CHECK(!path_exists(site.path("touched")));
    CHECK_THAT(site.blocksmith({"show", recipe, "--disable-python-easyconfigs"}).errors,
               has("a-1.eb:3:12: error: the module 'subprocess' is not supported"));

    CHECK_THAT(site.blocksmith({"show", site_easyconfig(site, "b", "import re\nre.compile(1 / 0)")}).errors,
               has("b-1.eb:4: error: Python cannot read this easyconfig: ZeroDivisionError"));
    CHECK_THAT(site.blocksmith({"show", site_easyconfig(site, "c", "import re\nusage = re.compile('a')")}).errors,
               has("c-1.eb:4: error: Python cannot read this easyconfig: 'usage' cannot hold a value of type"));
}

TEST_CASE("a pull request's easyconfig gets no secret, and only a build lets Python run it") {
    Site site;
    ForgeStandIn server;
    site.environment.insert({{"SITE_TOKEN", "hunter2hunter2"}, {"STACK", "24.03"}, {"GITHUB_TOKEN", "token-of-me"}});
    site.environment["TMPDIR"] = site.path("home");
    site.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n");
    // Backwards, or it would only be blanked.
    const std::string reads =
        "usage = ' '.join(os.getenv(n, '-')[::-1] for n in ['SITE_TOKEN', 'GITHUB_TOKEN', 'STACK'])";
    site_easyconfig(site, "own", "import os, re\n" + reads, "site/");
    site_easyconfig(site, "a", "import os\ndependencies = [('own', '1')]\n" + reads, "work/");
    site_easyconfig(site, "b", "import os, re\n" + reads, "work/");
    const Ran git = site.shell(
        "cd work; git init -q; git commit -qm base --allow-empty; git add .; git commit -qm change; "
        "git update-ref refs/pull/1/head HEAD; git clone -q --mirror . ../origin.git; git rev-parse HEAD HEAD^");
    server.edit([&](auto& state) {
        state.repository = site.path("origin.git");
        state.pulls[1] = split_words(git.output);
    });
    const auto run = [&](Strings arguments) {
        arguments.insert(arguments.end(), {"--from-pr=1", "--repo=site/recipes", "--robot=" + site.path("site"),
                                           "--github-api-url=" + server.api_url("github")});
        return site.blocksmith(arguments);
    };
    CHECK_THAT(run({"explain", "a-1.eb"}).all(), has("- - 30.42") && has("secret-withheld") && !has("2retnuh"));
    CHECK_THAT(run({"explain", "a-1.eb", "--try-software-version=2"}).all(), has("- - 30.42") && !has("2retnuh"));
    for (const char* command : {"check", "explain"})
        CHECK_THAT(run({command, "b-1.eb"}).all(), has("only a build runs the file of a pull request"));
    REQUIRE(run({"install"}).status == 0);
    CHECK_THAT(read_file(site.module_file("b/1")), has("- - 30.42"));
    CHECK_THAT(read_file(site.module_file("own/1")), has("2retnuh2retnuh - 30.42"));
}

TEST_CASE("what follows the file name in a source URL is asked for, for patches too") {
    Site site;
    const HttpServer server([](const HttpRequest& request) {
        if (request.target == "/files/data.txt/download") return HttpResponse{200, "old\n"};
        if (request.target != "/files/fix.patch/download") return HttpResponse{404};
        return HttpResponse{200, "--- data.txt\n+++ data.txt\n@@ -1 +1 @@\n-old\n+new\n"};
    });
    site.succeed({"install", site_easyconfig(site, "a", "source_urls = [('" + server.url("/files/") + R"(', 'download')]
easyblock = 'Tarball'
sources = [{'filename': 'data.txt', 'extract_cmd': 'cp %s .'}]
patches = [('fix.patch', 0)]
sanity_check_paths = {'files': ['data.txt'], 'dirs': []})")});
    CHECK(read_file(site.installed("a/1/data.txt")) == "new\n");
}

TEST_CASE("a stray variable is a warning, and a likely misspelling an error") {
    Site site;
    const auto found = [&](const std::string& line) {
        return site.blocksmith({"check", site_easyconfig(site, "a", line)}).all();
    };
    CHECK_THAT(found("repo = 'x'"), has("warning: 'repo' is not a parameter") && has("1 of 1 recipes"));
    for (const std::string name : {"dependancies", "ConfigOpts", "build_dep", "exts_lists", "makeopts"})
        CHECK_THAT(found(name + " = 'x'"), has("error: '" + name + "' is not a parameter"));
    // EasyBuild would act on this one.
    CHECK_THAT(found("easyblock = 'CMakeNinja'\nbuild_dir = 'x'"), has("error: 'build_dir' is not a parameter"));
    CHECK_THAT(site.blocksmith({"check", site.recipe("b/1", "easyblock = 'Bundle'\nrepo = 'x'")}).all(),
               has("error: 'repo' is not a parameter"));
}
