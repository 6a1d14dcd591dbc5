#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy()) return;
    const char* resolve = R"sh(export TMPDIR="$(realpath "${TMPDIR:-/tmp}")" &&)sh";
    step.record("TMPDIR of the tests", {"without symbolic links", "some tests compare paths as text",
                                        "https://github.com/easybuilders/easybuild-easyconfigs/issues/17593"});
    step.parent({{"runtest", given.is_text() ? given.as_text() : python_program(step) + " setup.py test"},
                 {"pretestopts", join_words({resolve, step.text("pretestopts")})}});
}

void sanitycheck(Step& step) {
    step.parent();
    step.expect_file({"bin/isympy"});
    step.expect_directory({step.decide("site_packages").as_text() + "/sympy"});
    step.run("isympy --help");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("sympy", "sympy, with its tests")
        .extends("PythonPackage")
        .step("test", test)
        .step("sanitycheck", sanitycheck);
}
