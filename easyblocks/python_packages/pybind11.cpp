#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

// `make check` calls pytest, and then the tests in C++.
void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (given == false) return;
    if (given.is_text()) return step.parent();
    step.parent({{"runtest", "check"}, {"test_runner", "pytest"}});
}

// pip's copy is for `import pybind11`, and CMake's for find_package.
void install(Step& step) {
    step.change_directory(step.start_dir());
    step.parent_step("PythonPackage", "install");
    step.change_directory(step.working_dir());
    step.parent();
}

void sanitycheck(Step& step) {
    step.parent();
    step.expect_file({"share/cmake/pybind11/pybind11Config.cmake"});
    step.expect_directory({"include/pybind11"});
    step.run(python_command(step, R"(import os, pybind11; assert os.listdir(pybind11.get_include() + "/pybind11"))"))
        .because("Python packages ask it where its headers are");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("pybind11", "pybind11, for both CMake and Python")
        .extends("CMakePythonPackage")
        .step("test", test)
        .step("install", install)
        .step("sanitycheck", sanitycheck);
}
