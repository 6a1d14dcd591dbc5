#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

void configure(Step& step) {
    Options options(step, "configopts");
    options.add("--without-alllang", "it writes wrappers for every language anyway; only its tests would use them");
    if (const auto python = step.dependency("Python")) {
        options.set(version_in(python->version, ">=3") ? "--with-python3" : "--with-python",
                    python->root + "/bin/python", "Python is a dependency");
    }
    step.parent({{"configopts", options.text()}});
}

void sanity_check(Step& step) {
    step.expect_file({"bin/swig"});
    if (!contains(step.text("configopts"), "--disable-ccache")) step.expect_file({"bin/ccache-swig"});
    step.run("echo '%module a' > a.i && swig -python a.i").because("it must find its library of interface files");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("SWIG", "The generator of wrappers, without a look at the system's languages")
        .versions(">=4")
        .extends("ConfigureMake")
        .step("configure", configure)
        .step("sanitycheck", sanity_check);
}
