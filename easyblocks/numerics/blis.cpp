#include "processor.hpp"

#include <blocksmith/modules.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/toolchain.hpp>

using namespace blocksmith;
using namespace blocksmith::numerics;

namespace {

// configs/numerics.toml
struct Configurations {
    std::map<std::string, std::string> families;    ///< by architecture
    std::map<std::string, std::string> undetected;  ///< by microarchitecture
    BLOCKSMITH_FIELDS(required(families), undetected)
};
struct Facts {
    Configurations blis;
    BLOCKSMITH_FIELDS(required(blis))
};

Decision configuration(Context& context) {
    if (const std::string given = context.text("cpu_architecture"); given != "auto")
        return {given, "the recipe's cpu_architecture", ""};
    Configurations facts = context.data<Facts>("numerics.toml").blis;
    const host::Host& host = context.host();
    const std::string& family = facts.families[host.cpu.arch];
    if (is_generic_build(context))
        return {family.empty() ? "generic" : family, "with --optarch=GENERIC, kernels are chosen at run time", ""};
    const std::string& nearest = facts.undetected[host.cpu.microarchitecture];
    if (!nearest.empty() && context.name() == "BLIS")
        return {nearest, "BLIS does not know " + describe_processor(host), ""};
    if (host.origin == host::Origin::profile && !family.empty())
        return {family,
                "the build node need not be like " + describe_processor(host) + ", so kernels are chosen at run time",
                ""};
    return {"auto", "BLIS looks at the build node", ""};
}

void check(Step& step) {
    step.parent();
    if (step.toolchain().options.openmp && step.text("threading_implementation") != "openmp")
        step.error("conflicting-parameters", "the toolchain option openmp asks for OpenMP", "threading_implementation");
}

void configure(Step& step) {
    if (step.round() > 0) {
        if (contains(step.result("configure").value.output, "Unable to automatically detect hardware type"))
            step.error("unknown-processor", "BLIS does not know this processor; set cpu_architecture",
                       "cpu_architecture");
        return;
    }
    Options options(step, "configopts");
    if (step.flag("enable_cblas")) options.add("--enable-cblas", "enable_cblas");
    if (step.flag("enable_shared")) options.add("--enable-shared", "enable_shared");
    options.set("--enable-threading", step.text("threading_implementation"), "threading_implementation");
    if (step.host().cpu.microarchitecture == "a64fx" && step.name() == "BLIS" && version_in(step.version(), "<2.1"))
        options.add(R"(CFLAGS="$CFLAGS -DCACHE_SECTOR_SIZE_READONLY")",
                    "on A64FX, only the kernel may size the cache's sectors");
    options.add(R"(CC="$CC")", "the toolchain's compiler");
    const std::string chosen = step.decide("configuration").as_text();
    step.parent({{"configopts", join_words({options.text(), shell_quote(chosen)})}});
    if (chosen == "auto") step.again();
}

void module(Step& step) {
    step.parent();
    add_header_folder(step, "include/blis", "programs include cblas.h without a directory");
}

void sanitycheck(Step& step) {
    const std::string library = step.name() == "AOCL-BLAS" ? "lib/libblis-mt" : "lib/libblis";
    step.expect_file({"include/blis/blis.h"});
    step.expect_file({library + ".a"});
    if (step.flag("enable_cblas")) step.expect_file({"include/blis/cblas.h"});
    if (step.flag("enable_shared")) step.expect_file({library + ".so"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("BLIS", "BLIS, and AMD's AOCL-BLAS")
        .extends("ConfigureMake")
        .parameter("cpu_architecture", "text", "auto", "BLIS's configuration; with auto, the host decides")
        .parameter("enable_cblas", "bool", true, "Build the C interface")
        .parameter("enable_shared", "bool", true, "Build a shared library too")
        .parameter("threading_implementation", "text", "openmp", "For --enable-threading")
        .decision("configuration", configuration)
        .step("check", check)
        .step("configure", configure)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
