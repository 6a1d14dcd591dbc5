#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value extension_plan(const std::string& name, const std::string& version, const std::string& options = "",
                     const std::string& dependencies = "'FlexiBLAS/3.3.1'") {
    return plan_of("easyblock = 'PythonBundle'\ntoolchain = 'GCC/12.3.0'\ndependencies = ['Python/3.11.3', " +
                   dependencies + "]\nexts_list = [{ name = '" + name + "', version = '" + version + "'" + options +
                   " }]");
}

// Its test() calls pytest as numpy's does, and one of its tests fails.
std::string numpy_stand_in(const Site& site) {
    return site.archive("numpy-1.25.1",
                        {{"setup.py", R"(import sys
from setuptools import setup
sys.argv = [word for word in sys.argv if not word.startswith("--fcompiler")]
setup(name="numpy", version="1.25.1", packages=["numpy"])
)"},
                         {"numpy/__init__.py", R"(from types import SimpleNamespace as Thing
__config__ = Thing(blas_opt_info={"define_macros": [("HAVE_CBLAS", None)]})
random = Thing(random=lambda shape: Thing(T=None))
def dot(left, right): pass
def test(verbose):
    import pytest
    return pytest.main(["--pyargs", "numpy"]) == 0
)"},
                         {"numpy/test_fft.py", "def test_good(): pass\ndef test_bad(): assert False\n"}}) +
           "blas_test_time_limit = 1000000\n";
}

}  // namespace

TEST_CASE("numpy is told of its BLAS by the means of its version") {
    const Value old = extension_plan("numpy", "1.25.1");
    CHECK_THAT(commands_in(old, "build"), has("unset LDFLAGS && ") && has("setup.py build --fcompiler=gnu95"));
    CHECK_THAT(to_json(old["steps"]), has("[atlas]"));
    CHECK_THAT(old["modulefile"].as_text(), has("site-packages/numpy/core/include"));
    CHECK_FALSE(contains(findings_in(old), "error generic-easyblock"));

    const Value recent = extension_plan("numpy", "2.3.1");
    CHECK(commands_in(recent, "build").empty());
    CHECK_THAT(commands_in(recent, "install"), has("-Ccompile-args=-j4") && has("-Dblas-order=flexiblas"));
    CHECK(first_command(recent, "install")["env"]["OMP_NUM_THREADS"] == "1");
    CHECK_THAT(commands_in(recent, "test"), has("-Dblas-order=flexiblas") && has("spin test --no-build"));
    for (const char* step : {"test", "install"}) CHECK_THAT(commands_in(recent, step), has("-Cbuild-dir=build-meson"));
    CHECK(contains(findings_in(extension_plan("numpy", "2.3.1", "", "'zlib/1'")), "error missing-blas"));
}

TEST_CASE("numpy's tests are named and its failures can be excluded or ignored") {
    const Site site;
    const std::string source = numpy_stand_in(site);
    const auto install = [&](const std::string& rest) {
        return site.blocksmith({"install", "--rebuild", site.recipe("numpy/1.25.1", source + rest)});
    };
    const Ran failed = install("");
    CHECK(failed.status == 1);
    CHECK_THAT(failed.all(), has("1 test failed") && has("::test_bad"));
    const Ran excluded = install("exclude_tests = ['*::test_bad']");
    CHECK(excluded.status == 0);
    CHECK_THAT(excluded.all(), has("1 passed, 1 excluded"));
    const Ran ignored = install("ignore_test_result = true");
    CHECK(ignored.status == 0);
    CHECK_THAT(ignored.all(), has("::test_bad (any number may fail)"));
}

TEST_CASE("scipy is built with Meson from 1.9 and tested in a trial install") {
    const Value plan = extension_plan("scipy", "1.11.1", ", enable_slow_tests = true");
    CHECK_THAT(commands_in(plan, "configure"), has("meson setup") && has("-Dblas=flexiblas -Dlapack=flexiblas"));
    CHECK(first_command(plan, "test")["env"]["DESTDIR"].is_text());
    CHECK_THAT(commands_in(plan, "test"), has("--no-build --install-prefix") && has("test -v -m full"));
    CHECK_THAT(to_json(plan["steps"]), has("scipy-1.11.1.egg-info"));

    const Value old = extension_plan("scipy", "1.8.1");
    CHECK_THAT(commands_in(old, "install"), has("unset LDFLAGS && ") && has("pip install"));
    CHECK(decision_on(old, "allowed test failures")["value"] == "any number");
}

TEST_CASE("pip knows of a stand-in for scipy whose source has no PKG-INFO") {
    const Site site;
    const std::string source = site.archive(
        "scipy-1.15.3", {{"meson.build", R"(project('scipy')
version = import('python').find_installation('python3').language_version()
install_data('scipy.py', install_dir: 'lib/python' + version + '/site-packages')
)"},
                         {"meson_options.txt", "option('blas', type: 'string')\noption('lapack', type: 'string')\n"},
                         {"scipy.py", ""}});
    site.succeed(
        {"install", site.recipe("scipy/1.15.3", source + "runtest = false\nconfigopts = '-Dblas=x -Dlapack=x'")});
    CHECK_THAT(site.shell("module load scipy && python3 -m pip show scipy").output, has("Version: 1.15.3"));
}

TEST_CASE("rules allow scipy's known failures on Neoverse V1 only") {
    const Site site;
    const auto plan = [&](const std::string& version, const std::string& host) {
        return site.explain(site.recipe("scipy/" + version, "configopts = '-Dblas=x -Dlapack=x'"), {"--host", host});
    };
    CHECK(decision_on(plan("1.11.1", "neoverse-v1"), "allowed test failures")["value"] == 2);
    CHECK(decision_on(plan("1.11.1", "zen2"), "allowed test failures").is_none());
    CHECK(plan("1.13.1", "neoverse-v1")["excluded_tests"].items().size() == 2);
}

TEST_CASE("numexpr uses MKL only if the build has it and cryptography links pthread") {
    CHECK_THAT(to_json(extension_plan("numexpr", "2.8.4")["steps"]), !has("site.cfg") && !has("use_vml"));
    CHECK_THAT(to_json(extension_plan("numexpr", "2.8.4", "", "'imkl/2023.1.0'")["steps"]),
               has("libraries = mkl_rt") && has("use_vml"));
    CHECK_THAT(first_command(extension_plan("cryptography", "38.0.3"), "install")["env"]["CFLAGS"].as_text(),
               has("-O2") && has(" -pthread"));
}

TEST_CASE("pybind11 is installed by pip from its source and by CMake from its build") {
    const Value plan =
        plan_of("name = 'pybind11'\nversion = '2.11.1'\nsources = ['v.tar.gz']\ndependencies = ['Python/3.11.3']");
    CHECK(first_command(plan, "test")["runner"] == "pytest");
    Strings folders;
    for (const Value& step : plan["steps"].items()) {
        for (const Value& action : step["actions"].items()) {
            if (step["name"] == "install" && action["kind"] == "run")
                folders.push_back(base_name(action["directory"].as_text()));
        }
    }
    CHECK(folders == Strings{"<unpacked v.tar.gz>", "easybuild_obj"});
}

TEST_CASE("sympy runs its own tests unless the recipe names others") {
    const std::string sympy = "name = 'sympy'\nversion = '1.12'\ndependencies = ['Python/3.11.3']\n";
    const Value plan = plan_of(sympy + "pretestopts = 'fix &&'");
    CHECK_THAT(commands_in(plan, "test"),
               has("realpath") && has("fix && /p/software/Python/3.11.3/bin/python setup.py test"));
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("isympy --help") && has("import sympy"));
    CHECK(first_command(plan_of(sympy + "runtest = 'pytest sympy/core'"), "test")["runner"] == "pytest");
    CHECK(commands_in(plan_of(sympy + "runtest = false"), "test").empty());
}
