#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

void prepare(Step& step) {
    step.parent();
    step.set_variable("CFLAGS", join_words({step.variable("CFLAGS").value_or(""), "-pthread"}))
        .because("it calls pthread_atfork, but does not link the library that has it");
}

void sanitycheck(Step& step) {
    step.parent();
    step.run(python_command(step, "from cryptography.hazmat.bindings.openssl import binding"))
        .always()
        .because("importing cryptography does not load its compiled part");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("cryptography", "The Python package cryptography")
        .extends("PythonPackage")
        .step("prepare", prepare)
        .step("sanitycheck", sanitycheck);
}
