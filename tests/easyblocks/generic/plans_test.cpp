// Easyblocks as functions: parameters in, actions out, with no process and no file.

#include "easyblocks/plan_of.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("ConfigureMake puts the recipe's options around its commands") {
    const Value plan = plan_of(R"(easyblock = "ConfigureMake"
preconfigopts = "autoreconf &&"
configure_cmd_prefix = "src/"
configopts = "--with-x"
host_type = "arm-linux"
build_cmd_targets = ["lib", "docs"]
buildopts = "V=1"
runtest = "check"
pretestopts = "A=1"
preinstallopts = "B=2"
install_cmd = "make install-strip")");
    CHECK(commands_in(plan, "configure") ==
          "autoreconf && src/./configure --prefix=/p/software/a/1 --host=arm-linux --with-x");
    CHECK(commands_in(plan, "build") == "make lib -j 4 V=1\nmake docs -j 4 V=1");
    CHECK(commands_in(plan, "test") == "A=1 make check");
    CHECK(first_command(plan, "test")["runner"] == "plain");
    CHECK(commands_in(plan, "install") == "B=2 make install-strip");
    CHECK(findings_in(plan).empty());

    CHECK(commands_in(plan_of("easyblock = 'ConfigureMake'\nprefix_opt = '-prefix '"), "configure") ==
          "./configure -prefix /p/software/a/1");
    CHECK(commands_in(plan_of("easyblock = 'ConfigureMake'\nconfigure_without_installdir = true"), "configure") ==
          "./configure");
    CHECK(commands_in(plan_of("easyblock = 'ConfigureMake'"), "test").empty());
    CHECK(commands_in(plan_of("easyblock = 'ConfigureMake'\nskipsteps = ['configure']"), "configure").empty());
    CHECK(first_command(plan_of("easyblock = 'ConfigureMake'\ntest_cmd = 'python -m pytest'"), "test")["runner"] ==
          "pytest");
}

TEST_CASE("CMakeMake gives each option a reason and yields to the recipe") {
    const Value plan = plan_of(R"(easyblock = "CMakeMake"
configopts = "-DCMAKE_BUILD_TYPE:STRING=Debug"
generator = "Unix Makefiles"
srcdir = "llvm"
build_shared_libs = false
runtest = true
dependencies = ["Python/3.11.3", "Boost/1.82.0", "CUDA/12.1.1"])",
                               "icelake-a100");
    const std::string configure = commands_in(plan, "configure");
    CHECK_THAT(configure, has("cmake -DCMAKE_INSTALL_PREFIX=/p/software/a/1 -DCMAKE_INSTALL_LIBDIR:PATH=lib ") &&
                              !has("=Release"));
    CHECK_THAT(configure, has("-DPython3_EXECUTABLE=/p/software/Python/3.11.3/bin/python") &&
                              has("-DBOOST_ROOT=/p/software/Boost/1.82.0"));
    CHECK_THAT(configure, has("-DCMAKE_CUDA_ARCHITECTURES=80 "));
    CHECK(configure.ends_with(
        "-G 'Unix Makefiles' -DCMAKE_BUILD_TYPE:STRING=Debug -DBUILD_SHARED_LIBS=OFF /p/build/a/1/system-system/llvm"));
    CHECK(first_command(plan, "build")["directory"] == "/p/build/a/1/system-system/easybuild_obj");
    CHECK(first_command(plan, "test")["runner"] == "ctest");
    CHECK(decision_on(plan, "-DBOOST_ROOT")["why"] == "Boost is a dependency");

    CHECK_THAT(commands_in(plan_of("easyblock = 'CMakeMake'"), "configure"), has("-DCMAKE_BUILD_TYPE=Release"));
    CHECK(first_command(plan_of("easyblock = 'CMakeMake'\nruntest = 'test ARGS=-V'"), "test")["runner"] == "ctest");
    CHECK(first_command(plan_of("easyblock = 'CMakeMake'\nruntest = true\ntestopts = '|| true'"), "test")["runner"] ==
          "plain");
    for (const std::string options : {R"('-R "lu|qr"')", R"("-E 'a;b && c'")", R"('-R lu\|qr')"})
        CHECK(first_command(plan_of("easyblock = 'CMakeMake'\nruntest = true\ntestopts = " + options),
                            "test")["runner"] == "ctest");
    CHECK(commands_in(plan_of("easyblock = 'CMakeMake'\nconfigure_cmd = './bootstrap'"), "configure") == "./bootstrap");
    CHECK(findings_in(plan_of("easyblock = 'CMakeMake'\ndependencies = ['CUDA/12.1.1']")) ==
          Strings{"error no-cuda-compute-capabilities"});
}

TEST_CASE("the copying easyblocks refuse what they cannot do") {
    CHECK(findings_in(plan_of("easyblock = 'MakeCp'\nfiles_to_copy = [['a', 'bin']]")) ==
          Strings{"error invalid-parameter"});
    CHECK(findings_in(plan_of("easyblock = 'Tarball'\ninstall_type = 'wipe'")) == Strings{"error invalid-parameter"});
    CHECK(findings_in(plan_of("easyblock = 'Binary'\ninstall_cmd = 'a'\ninstall_cmds = ['b']")) ==
          Strings{"error conflicting-parameters"});
    CHECK(findings_in(plan_of("easyblock = 'Bundle'\naltroot = 'absent'")) == Strings{"error invalid-parameter"});
    CHECK(findings_in(plan_of("easyblock = 'Bundle'\ncomponents = [{ name = 'c', version = '1' }]")) ==
          Strings{"error missing-easyblock"});
    CHECK(contains(findings_in(plan_of("easyblock = 'Bundle'\nsources = ['a.tgz']")), "error bundle-with-sources"));
}

TEST_CASE("an extension that EasyBuild would build otherwise is refused") {
    const auto findings = [](const std::string& extension) {
        return findings_in(plan_of(
            "easyblock = 'Bundle'\nexts_defaultclass = 'Tarball'\nexts_list = [{ version = '1', nosource = true, " +
            extension + " }]"));
    };
    CHECK(findings("name = 'ABAQUS'") == Strings{"error generic-easyblock"});
    CHECK(findings("name = 'ABAQUS', easyblock = 'Tarball'").empty());
    CHECK(findings("name = 'six'").empty());
}

TEST_CASE("a bundle can stand for a dependency") {
    const Value plan =
        plan_of("easyblock = 'Bundle'\ndependencies = ['core/12.3']\naltroot = 'core'\naltversion = 'core'");
    CHECK_THAT(plan["modulefile"].as_text(),
               has(R"(setenv("EBROOTA", "/p/software/core/12.3"))") && has(R"(setenv("EBVERSIONA", "12.3"))"));
}
