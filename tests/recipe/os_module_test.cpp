#include "support/testing.hpp"

#include "recipe/convert.hpp"
#include "recipe/dependencies.hpp"
#include "recipe/recipe.hpp"
#include "system/process.hpp"

using namespace blocksmith;
using namespace blocksmith::recipe;
using namespace blocksmith::testing;

namespace {

const Environment users_shell{{"STACK", "24.03"},
                              {"EMPTY", ""},
                              {"HOME", "/home/me/"},
                              {"SITE_TOKEN", "hunter2hunter2"},
                              {"HEADER", "key hunter2hunter2"},
                              {"https_proxy", "http://me:swordfish@proxy"}};
const ReadOptions in_that_shell{.environment = std::make_shared<const Environment>(users_shell)};
/// `body` starts on line 2.
const std::string first_line = "name, version, toolchain, homepage, description = 'a', '1', SYSTEM, 'x', 'x'\n";

Recipe read_in_shell(const std::string& body, const std::string& file = "a.eb") {
    return parse_recipe(first_line + body, file, in_that_shell);
}

std::string refusal_in_shell(const std::string& body, const std::string& file = "a.eb") {
    return error_of([&] { read_in_shell(body, file); }).render();
}

}  // namespace

TEST_CASE("os gives what Python's gives") {
    const std::string code = R"(
import os, os.path as p
from os import (getenv, environ as e,)
from os.path import join
s = ['', '/', '//', '///', 'a', 'a/', '/a', '//a//b/', 'a/./b/../../..', '/../a', '.', '..', '.rc', '..a.b', 'a.b/c',
     'a.tar.gz', 'a.', 'a/...', '~', '~/a', 'a~', '$STACK/${STACK}x$STACKx', '$ $$EMPTY ${} ${NONE} ${STACK', 'é$']
f = [p.basename, p.dirname, p.split, p.splitext, p.normpath, p.isabs, p.expanduser, p.expandvars]
usage = repr([[g(x) for g in f] + [join(x, y, 'z') for y in s] for x in s] + [
    getenv('STACK'), os.getenv('NONE'), os.getenv('EMPTY', 'x'), os.getenv(key='NONE', default=3), e['STACK'],
    os.environ.get('NONE', 'x'), 'EMPTY' in e, 'NONE' in os.environ, os.sep, p.pathsep, os.linesep, bool(os.path)])
)";
    Environment environment = users_shell;
    environment.insert({{"PATH", value_of(current_environment(), "PATH")}, {"PYTHONIOENCODING", "utf-8"}});
    const Captured python = capture_command({{"python3", "-"}, environment, "", code + "print(usage, end='')"});
    REQUIRE(python.errors.empty());
    const Dict parameters = read_in_shell(code).parameters;
    CHECK(parameters["usage"] == python.output);
    CHECK(parameters.keys() == split_words("name version toolchain homepage description usage"));
}

TEST_CASE("a recipe keeps the names of the variables that it read") {
    const std::string body = "import os\nusage = os.environ['STACK'] + os.getenv('NONE', '') + os.getenv('STACK')";
    CHECK(read_in_shell(body).variables == Strings{"NONE", "STACK"});
    const Findings frozen = convert_easyconfig(first_line + body, "a.eb", in_that_shell).findings;
    CHECK_THAT(frozen.at(1).render(), has("a.eb:3:") && has("freezes what follows from $STACK"));
    CHECK_THAT(refusal_in_shell("import os\nusage = os.environ['NONE']"),
               has("a.eb:3:19: error: the environment variable 'NONE' is not set"));
}

TEST_CASE("only the recipe of a pull request is kept from secrets") {
    const std::string proposed = "/tmp/trees/" + std::string(40, 'a') + "/a.eb";
    const std::string body =
        "import os\nusage = ' '.join(os.getenv(n, '-') for n in ['STACK', 'SITE_TOKEN', 'HEADER', 'https_proxy'])\n"
        "usage += os.path.expandvars(' $SITE_TOKEN')";
    CHECK_THAT(read_in_shell(body).parameters["usage"].as_text(), has("24.03 hunter2hunter2 key"));
    const Recipe recipe = read_in_shell(body, proposed);
    CHECK(recipe.parameters["usage"] == "24.03 - - - $SITE_TOKEN");
    REQUIRE(recipe.findings.size() == 3);
    CHECK(recipe.findings[0].id == "secret-withheld");
    CHECK_THAT(refusal_in_shell("import os\nos.environ['SITE_TOKEN']", proposed), has("looks like a secret"));
}

TEST_CASE("Python is asked for what we lack, and not about a mistake") {
    for (const char* lacking :
         {"import sys", "from os import *", "from os import system", "import os\nos.path.exists('/')",
          "import os\nos.environ['A'] = 'b'", "import os\ndict(os.environ)", "import os\nos.environ.items()",
          "hasattr(1, 'a')", "'a'.encode()", "b'a'", "try:\n  pass\nexcept:\n  pass"})
        CHECK_THAT(refusal_in_shell(lacking), has("Python could read it"));
    for (const char* wrong : {"usage = vesion", "'a'.uper()", "import", "import os as", "import os\nusage = os",
                              "import os\nos.getenv(1)", "import os\nos.path.join('a', None)", "x = import"})
        CHECK_THAT(refusal_in_shell(wrong), !has("Python could read it"));
}

TEST_CASE("one text or a list stands for the other, as EasyBuild takes it") {
    const Dict parameters =
        read_in_shell(
            "skipsteps = 'build'\ncuda_compute_capabilities = '7.0,8.0'\nruntest = ['check', '-k']\n"
            "exts_list = [('b', '1', {'skipsteps': ('test'), 'runtest': []})]\n"
            "dependencies = [('FFTW', '.3.3.3'), ('zlib', '1.3')]")
            .parameters;
    CHECK(parameters["skipsteps"] == Value(Strings{"build"}));
    CHECK(parameters["cuda_compute_capabilities"] == Value(Strings{"7.0", "8.0"}));
    CHECK(parameters["runtest"] == "check -k");
    CHECK(to_json(parameters["exts_list"]) == R"([{"name":"b","version":"1","skipsteps":["test"],"runtest":false}])");
    const Dependencies dependencies = dependencies_of(parameters);
    CHECK(dependencies.at(0).version == "3.3.3");
    CHECK(dependencies.at(0).hidden);
    CHECK(!dependencies.at(1).hidden);
    CHECK_THAT(refusal_in_shell("runtest = [1]"), has("'runtest' must be"));
}
