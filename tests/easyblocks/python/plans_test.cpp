#include "easyblocks/plan_of.hpp"

#if CATCH_MAJOR_VERSION >= 3
#include <catch2/generators/catch_generators.hpp>
#endif

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

const std::string python_recipe = "easyblock = 'PythonPackage'\nsources = ['a-1.tar.gz']\n";
const std::string bundle = "easyblock = 'PythonBundle'\n";
const std::string pip = "python3 -m pip install --prefix=/p/software/a/1 ";
const std::string offline = "--no-deps --ignore-installed --no-index --no-build-isolation ";

Strings first_urls(const Value& plan) {
    Strings urls;
    for (const Value& step : plan["steps"].items()) {
        for (const Value& action : step["actions"].items()) {
            if (action["kind"] == "fetch") urls.push_back(action["urls"].texts().at(0));
        }
    }
    return urls;
}

}  // namespace

TEST_CASE("the install command follows the recipe") {
    const auto command = [](const std::string& lines) {
        return commands_in(plan_of(python_recipe + lines), "install");
    };
    CHECK(command("") == pip + offline + ".");
    CHECK(command("use_pip_extras = 'x,y'") == pip + offline + ".'[x,y]'");
    CHECK(command("install_src = '/a b/c.whl'") == pip + offline + "'/a b/c.whl'");
    CHECK(command("use_pip_for_deps = true") == pip + "--ignore-installed --no-build-isolation .");
    CHECK(command("use_pip = false") == "python3 setup.py install --prefix=/p/software/a/1 --root=/");
    CHECK(command("install_target = 'easy_install'\nzipped_egg = true") ==
          "python3 setup.py easy_install --prefix=/p/software/a/1 --no-deps --zip-ok .");
}

TEST_CASE("a wheel is installed as it is") {
    const Value plan = plan_of("easyblock = 'PythonPackage'\nsources = ['a-1-py3-none-any.whl']");
    CHECK(commands_in(plan, "install") == pip + offline + "/p/sources/a/a/a-1-py3-none-any.whl");
    CHECK_THAT(to_json(plan), !has(R"("kind":"extract")"));
}

TEST_CASE("the import check stays beside the recipe's own commands") {
    const std::string recipe = python_recipe + "sanity_pip_check = false\nsanity_check_commands = ['a -h']\n";
    CHECK(commands_in(plan_of(recipe + "options = {modulename = 'b.c'}"), "sanitycheck") ==
          "python3 -c 'import b.c'\na -h");
    CHECK(commands_in(plan_of(recipe + "options = {modulename = false}"), "sanitycheck") == "a -h");
}

TEST_CASE("each extension is imported and pip checks once under any parent") {
    const std::string parent = GENERATE(as<std::string>(), "easyblock = 'PythonBundle'\n",
                                        "easyblock = 'Bundle'\nexts_defaultclass = 'PythonPackage'\n");
    const Value plan = plan_of(parent +
                               "exts_list = [{name = 'My-B', version = '2'}, {name = 'c', version = '3', "
                               "modulename = 'see'}, {name = 'd', version = '4', modulename = false}]");
    CHECK(commands_in(plan, "sanitycheck") ==
          build_path("share/blocksmith/configs/scripts/pip-check") +
              " python3 /p/software/a/1\npython3 -c \"import my_b\"\npython3 -c \"import see\"");
    CHECK(first_urls(plan).at(1) == "https://pypi.python.org/packages/source/c/c");
}

TEST_CASE("a bundle's parameters are the defaults of its extensions") {
    const Value plan =
        plan_of(bundle +
                "use_pip = false\nsource_urls = ['https://example.org/%(name)s']\n"
                "exts_list = [{name = 'b', version = '2'}, {name = 'c', version = '3', use_pip = true}]");
    CHECK(commands_in(plan, "install") ==
          "python3 setup.py install --prefix=/p/software/a/1 --root=/\n" + pip + offline + ".");
    CHECK(first_urls(plan) == Strings{"https://example.org/b", "https://example.org/c"});
}

TEST_CASE("a bundle's components are Python packages") {
    const Value plan = plan_of(bundle + "components = [{name = 'b', version = '2', sources = ['b-2.tar.gz']}]");
    CHECK(commands_in(plan, "install") == pip + offline + ".");
}

TEST_CASE("the pytest runner is for commands that end in pytest") {
    const auto runner = [](const std::string& command) {
        return first_command(plan_of(python_recipe + "runtest = '" + command + "'"), "test")["runner"];
    };
    CHECK(runner("pytest -x") == "pytest");
    CHECK(runner("cd t && A=1 %(python)s -m pytest") == "pytest");
    CHECK(runner("pytest a && pytest b") == "plain");
    CHECK(runner("%(python)s -m unittest") == "plain");
}

TEST_CASE("with several Pythons each builds and checks the package") {
    const Site site;
    for (const char* module : {"Python/3.11.3", "Python/2.7.18"}) site.recipe(module, "easyblock = 'Bundle'");
    const Value plan =
        site.explain(site.recipe("a/1", python_recipe + "multi_deps = {Python = ['3.11.3', '2.7.18']}"), {"--robot=."});
    for (const char* step : {"install", "sanitycheck"}) {
        CHECK_THAT(commands_in(plan, step), has("Python/3.11.3/bin/python -m pip"));
        CHECK_THAT(commands_in(plan, step), has("Python/2.7.18/bin/python -m pip"));
    }
    CHECK_THAT(plan["modulefile"].as_text(), has("EBPYTHONPREFIXES") && !has("PYTHONPATH"));
}

TEST_CASE("only a program's name gets into the module's completion") {
    CHECK_THAT(plan_of(python_recipe + "click_autocomplete_bins = ['my-tool']")["modulefile"].as_text(),
               has("_MY_TOOL_COMPLETE=bash_source my-tool"));
    CHECK(contains(findings_in(plan_of(python_recipe + "click_autocomplete_bins = ['a; b']")),
                   "error invalid-parameter"));
}
