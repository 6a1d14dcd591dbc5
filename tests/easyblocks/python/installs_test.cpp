// With the system's real Python, pip and pytest.

#include "support/site.hpp"

#if CATCH_MAJOR_VERSION >= 3
#include <catch2/generators/catch_generators.hpp>
#endif

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// NAME-1.0.tar.gz, whose program of the same name prints "NAME works". Returns the recipe's lines for it.
std::string project(const Site& site, const std::string& name, const std::string& setup = "version='1.0'",
                    const Dict& more = {}) {
    const std::string module = replace_all(to_lower(name), "-", "_");
    Dict files{{"setup.py", "from setuptools import setup\nsetup(name='" + name + "', py_modules=['" + module +
                                "'], entry_points={'console_scripts': ['" + name + "=" + module + ":main']}, " + setup +
                                ")\n"},
               {module + ".py", "def main():\n    print('" + name + " works')\n"}};
    files.update(more);
    return site.archive(name + "-1.0", files);
}

/// A module Python/X.Y.0 of a virtual environment, which has the standard layout. Returns the recipe's line for it.
std::string python_module(const Site& site) {
    const std::string version(
        trim(site.shell("python3 -c 'import sys; print(\"%d.%d.0\" % sys.version_info[:2])'").output));
    REQUIRE(site.shell("python3 -m venv --without-pip venv && ln -s "
                       "/usr/lib/python3/dist-packages/{pip,setuptools,wheel,pkg_resources,_distutils_hack}* "
                       "venv/lib/python3*/site-packages")
                .status == 0);
    write_file(
        site.module_file("Python/" + version),
        "setenv('EBROOTPYTHON', '" + site.path("venv") + "')\nprepend_path('PATH', '" + site.path("venv/bin") + "')\n");
    return "dependencies = ['Python/" + version + "']\n";
}

std::string failure_of(const Site& site, const std::string& recipe) {
    const Ran ran = site.blocksmith({"install", recipe});
    CHECK(ran.status == 1);
    return ran.all();
}

const std::string package = "easyblock = 'PythonPackage'\n";

}  // namespace

TEST_CASE("a package for the system's Python gets the standard layout whatever pip.conf says") {
    const Site site("pre fix");
    site.write("home/.config/pip/pip.conf", "[install]\nuser = true\n");
    const std::string method = GENERATE("", "use_pip = false\n");
    site.succeed({"install", site.recipe("My-Tool/1.0", package + method + project(site, "My-Tool"))});
    CHECK(glob_paths(site.installed("My-Tool/1.0"), "lib/python3.*/*").size() == 1);
    CHECK(glob_paths(site.installed("My-Tool/1.0"), "lib/python3.*/site-packages").size() == 1);
    CHECK_FALSE(path_exists(site.installed("My-Tool/1.0/local")));
    CHECK_FALSE(path_exists(site.path("home/.cache/pip")));
    CHECK_THAT(read_file(site.module_file("My-Tool/1.0")), !has("LIBRARY_PATH"));
    CHECK(site.shell("module load My-Tool && My-Tool").output == "My-Tool works\n");
}

TEST_CASE("a bundle builds each extension with those before it") {
    const Site site;
    project(site, "base");
    project(site, "top", "version=__import__('base') and '1.0', install_requires=['base']");
    const std::string extensions = "exts_list = [{name = 'base', version = '1.0'}, {name = 'top', version = '1.0'}]";
    site.succeed({"install", site.recipe("both/1", "easyblock = 'PythonBundle'\n" + python_module(site) + extensions)});
    CHECK(site.shell("module load both && top && echo $EBEXTSLISTBOTH").output == "top works\nbase-1.0,top-1.0\n");
    CHECK(starts_with(read_file(site.installed("both/1/bin/top")), "#!/usr/bin/env python\n"));
}

TEST_CASE("a stand-in for meson-python is told the number of jobs unless the recipe does that") {
    const Site site;
    const std::string source =
        project(site, "tool", "version='1.0'",
                {{"pyproject.toml", "[build-system]\nrequires = []\nbuild-backend = 'mesonpy'\nbackend-path = ['.']\n"},
                 {"mesonpy.py",
                  "def build_wheel(directory, settings, metadata=None):\n    raise ValueError(f'got {settings}')\n"}});
    const auto settings = [&](const std::string& rest) {
        return failure_of(site, site.recipe("tool/1.0", package + source + "maxparallel = 1\n" + rest));
    };
    CHECK_THAT(settings(""), has("got {'compile-args': '-j1'}"));
    CHECK_THAT(settings("installopts = '--config-settings=compile-args=-v'"), has("got {'compile-args': '-v'}"));
}

TEST_CASE("a wheel that buildcmd made is installed") {
    const Site site;
    site.succeed({"install", site.recipe("tool/1.0", package + project(site, "tool") +
                                                         "buildcmd = '%(python)s setup.py bdist_wheel'\n"
                                                         "install_src = 'dist/*.whl'\nsanity_pip_check = false")});
    CHECK(site.shell("module load tool && tool").output == "tool works\n");
}

TEST_CASE("a missing requirement fails the install even if the user's own packages have it") {
    const Site site;
    REQUIRE(site.shell("folder=$(python3 -m site --user-site)/absent-1.dist-info; mkdir -p $folder\n"
                       "printf 'Metadata-Version: 2.1\\nName: absent\\nVersion: 1\\n' > $folder/METADATA")
                .status == 0);
    const std::string source = project(site, "needy", "version='1.0', install_requires=['absent']");
    CHECK_THAT(failure_of(site, site.recipe("needy/1.0", package + source)), has("needy 1.0 requires absent"));
    CHECK_FALSE(path_exists(site.module_file("needy/1.0")));
}

TEST_CASE("a package without a version is refused unless the recipe expects that") {
    const Site site;
    const std::string recipe = package + project(site, "no-version", "");
    CHECK_THAT(failure_of(site, site.recipe("no-version/1.0", recipe)), has("installed as version 0.0.0"));
    site.succeed({"install", site.recipe("no-version/1.0", recipe + "unversioned_packages = ['No-Version']")});
}

TEST_CASE("pytest runs on a temporary install and its failures are named") {
    const Site site;
    const Dict tests{{"tests/test_it.py",
                      "import os, tool\ndef test_installed():\n"
                      "    assert tool.__file__.startswith(os.environ['EB_PYTHONPACKAGE_TEST_INSTALLDIR'])\n"
                      "def test_broken():\n    assert False\n"}};
    const std::string recipe =
        site.recipe("tool/1.0", package + project(site, "tool", "version='1.0'", tests) +
                                    "testinstall = true\nruntest = 'cd tests && %(python)s -m pytest'");
    const std::string output = failure_of(site, recipe);
    CHECK_THAT(output, has("test_it.py::test_broken"));
    CHECK_THAT(output, has("1 passed"));
}

TEST_CASE("a system Python of another version is refused before the build") {
    const Site site;
    const std::string recipe = package + project(site, "tool") + "req_py_majver = 3\nreq_py_minver = 99";
    CHECK_THAT(failure_of(site, site.recipe("tool/1.0", recipe)), has("PATH has no Python ==3,>=3.99"));
}

TEST_CASE("a build that fetches a package by itself fails") {
    const Site site;
    const std::string recipe =
        package + project(site, "tool") +
        "use_pip = false\nprebuildopts = 'echo Downloading https://example.org/packages/x.zip &&'";
    CHECK_THAT(failure_of(site, site.recipe("tool/1.0", recipe)), has("fetched a package by itself"));
}

TEST_CASE("what CMakePythonPackage installs can be imported") {
    const Site site;
    const std::string source = site.archive(
        "tool-1", {{"tool.py", "print('imported')\n"},
                   {"CMakeLists.txt",
                    "cmake_minimum_required(VERSION 3.16)\nproject(tool NONE)\nfind_package(Python3 REQUIRED)\n"
                    "install(FILES tool.py DESTINATION lib/python3.${Python3_VERSION_MINOR}/site-packages)\n"}});
    site.succeed(
        {"install", site.recipe("tool/1", "easyblock = 'CMakePythonPackage'\n" + python_module(site) + source)});
    CHECK(site.shell("module load tool && python -c 'import tool'").output == "imported\n");
}
