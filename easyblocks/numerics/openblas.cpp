#include "processor.hpp"

#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/shell.hpp>
#include <blocksmith/toolchain.hpp>

using namespace blocksmith;
using namespace blocksmith::numerics;

namespace {

// configs/numerics.toml
struct Target {
    std::string runs, target, versions;
    BLOCKSMITH_FIELDS(required(runs), required(target), versions)
};
struct Kernels {
    std::vector<Target> targets;
    std::map<std::string, std::string> baseline;  ///< by architecture
    BLOCKSMITH_FIELDS(required(targets), required(baseline))
};
struct Facts {
    Kernels openblas;
    BLOCKSMITH_FIELDS(required(openblas))
};

/// One of the libraries that a recipe gives. Each is an iteration.
struct Variant {
    std::string library;  ///< its name
    std::string option;   ///< with which 64-bit integers get names of their own
    std::string value;
};

// Each install overwrites the files for CMake and pkg-config, so the usual library comes last.
std::vector<Variant> variants(Context& context) {
    std::vector<Variant> all;
    const bool iterates_itself = context.raw_parameter("buildopts").is_list();
    if (context.flag("enable_ilp64") && !iterates_itself && context.unit().kind == UnitKind::package) {
        if (const std::string suffix = context.text("ilp64_symbol_suffix"); !suffix.empty())
            all.push_back({"libopenblas" + suffix, "SYMBOLSUFFIX", suffix});
        if (const std::string suffix = context.text("ilp64_lib_suffix"); !suffix.empty())
            all.push_back({"libopenblas" + suffix, "LIBPREFIX", "libopenblas" + suffix});
    }
    all.push_back({"libopenblas", "", ""});
    return all;
}

Variant current_variant(Context& context) {
    const std::vector<Variant> all = variants(context);
    const auto index = static_cast<std::size_t>(context.iteration());
    return index < all.size() ? all[index] : all.back();
}

Decision target(Context& context) {
    if (const std::string given = Options(context, "buildopts").value("TARGET"); !given.empty())
        return {given, "the recipe's buildopts", ""};
    Kernels facts = context.data<Facts>("numerics.toml").openblas;
    const host::Host& host = context.host();
    const host::Cpu& cpu = host.cpu;
    if (is_generic_build(context)) {
        return {facts.baseline[cpu.arch], "with --optarch=GENERIC, what the kernels share must run on any " + cpu.arch,
                ""};
    }
    for (const Target& row : facts.targets) {
        const bool runs = row.runs == cpu.microarchitecture || contains(cpu.ancestors, row.runs);
        if (runs && version_in(context.version(), row.versions))
            return {row.target, "the best kernels of this version for " + describe_processor(host), ""};
    }
    return {"", "none is listed for " + describe_processor(host) + ", so OpenBLAS looks at the build node", ""};
}

// NAME=VALUE as the recipe's buildopts spell it, since the value may be for the shell to expand. Empty if they do not.
std::string assignment_in_buildopts(Context& context, const std::string& name) {
    std::string last;
    for (const std::string& word : split_command(context.text("buildopts"))) {
        if (starts_with(word, name + "=")) last = word;
    }
    return last;
}

// make remembers nothing, so building, testing and installing must be told the same.
Options make_options(Context& context, const char* parameter) {
    Options options(context, parameter);
    const auto set = [&](const std::string& name, const std::string& value, const char* why) {
        if (const std::string given = assignment_in_buildopts(context, name); !given.empty()) {
            options.add(given, "the recipe's buildopts");
        } else if (!value.empty()) {
            options.set(name, value, why);
        }
    };
    set("TARGET", context.decide("target").as_text(), "the target");
    set("DYNAMIC_ARCH", is_generic_build(context) ? "1" : "", "with --optarch=GENERIC, kernels are chosen at run time");
    const host::Host& host = context.host();
    set("NUM_THREADS", host.origin == host::Origin::profile ? std::to_string(host.cores) : "",
        "the profile's cores; OpenBLAS would never use more than the build node has");
    set("BINARY", "64", "64-bit code");
    for (const char* compiler : {"CC", "FC"})
        set(compiler, context.variable(compiler).value, "the toolchain's compiler");
    set("MAKE_NB_JOBS", "-1", "its makefiles would start a job for each core, whatever the budget");
    set("USE_THREAD", "1", "large problems use all cores");
    set("USE_OPENMP", "1", "its own threads would compete with those of programs that use OpenMP");
    if (const Variant variant = current_variant(context); !variant.option.empty()) {
        options.set("INTERFACE64", "1", "enable_ilp64 adds libraries with 64-bit integers");
        options.set(variant.option, variant.value, "they must not clash with the usual library");
    }
    return options;
}

void amend(Step& step) {
    step.parent();
    const std::vector<Variant> all = variants(step);
    if (all.size() > 1) {
        for (const Variant& variant : all) step.add_iteration({}).because("for " + variant.library);
    } else if (step.raw_parameter("enable_ilp64") == true && step.raw_parameter("buildopts").is_list()) {
        step.warning("unused-parameter", "enable_ilp64 has no effect if buildopts is a list", "enable_ilp64");
    }
}

void build(Step& step) {
    Options options = make_options(step, "buildopts");
    if (std::string flags = step.variable("CFLAGS").value; !flags.empty()) {
        // -mcpu implies an architecture, which would clash with that of each kernel.
        if (is_generic_build(step)) flags = replace_all(flags, "-mcpu=generic", "-mtune=generic");
        options.set("CFLAGS", flags, "from the environment, each level of make would add its flags again");
        step.unset_variable("CFLAGS");
    }
    const std::string parts = options.value("BUILD_RELAPACK") == "1" ? "libs netlib re_lapack" : "libs netlib";
    const Value targets =
        step.record("make targets", by_version(step.version(), {{"<0.3.23", parts + " shared", "all but the tests"},
                                                                {"*", "shared", "it needs all but the tests"}}));
    step.parent({{"build_cmd_targets", targets}, {"buildopts", options.text()}});
}

// Without -j, so that each test program has the whole budget as its threads.
void test(Step& step) {
    const Variant variant = current_variant(step);
    const auto suite = [&](const std::string& name, const char* runner, const std::string& goal) -> Action& {
        return step
            .test(variant.option.empty() ? name : name + " in " + variant.library, runner,
                  join_words({step.text("pretestopts"), "make", goal, make_options(step, "testopts").text()}))
            .id(goal);
    };
    suite("BLAS", "blas", "tests");
    const Value more = step.parameter("runtest");
    if (step.flag("run_lapack_tests") || more == "lapack-test") {
        const std::int64_t numerical = step.parameter("max_failing_lapack_tests_num_errors").integer_or(0),
                           other = step.parameter("max_failing_lapack_tests_other_errors").integer_or(0);
        step.record("LAPACK errors allowed", {Dict{{"numerical", numerical}, {"other", other}},
                                              "max_failing_lapack_tests_num_errors and _other_errors", ""});
        suite("LAPACK", "lapack", "lapack-test").allow_failures(other, numerical);
    }
    if (more.is_text() && more.truthy() && more != "lapack-test") suite(more.as_text(), "blas", more.as_text());
}

void install(Step& step) {
    const Variant variant = current_variant(step);
    Options options = make_options(step, "installopts");
    if (!variant.option.empty()) {
        options.set("OPENBLAS_INCLUDE_DIR", join_path(step.install_dir(), "include/" + variant.library.substr(3)),
                    "these headers declare 64-bit integers, which do not fit libopenblas");
    }
    step.parent({{"installopts", join_words({options.text(), "PREFIX=" + shell_quote(step.install_dir())})}});
    const std::string suffix = step.text("ilp64_lib_suffix");
    const std::string file = join_path(step.install_dir(), "lib/pkgconfig/openblas64.pc");
    if (variant.option.empty() || suffix.empty()) return;
    const char* why = "where there is an openblas64.pc, it must lead to the library with the usual symbols";
    step.edit(file, "^libsuffix=.*$", "libsuffix=" + suffix).may_fail().because(why);
    step.edit(file, "^Name: openblas$", "Name: openblas64").may_fail().because(why);
}

void sanitycheck(Step& step) {
    for (const std::string header :
         {"cblas", "f77blas", "lapacke", "lapacke_config", "lapacke_mangling", "lapacke_utils", "openblas_config"})
        step.expect_file({"include/" + header + ".h"});
    for (const Variant& variant : variants(step)) {
        for (const char* extension : {".a", ".so"}) step.expect_file({"lib/" + variant.library + extension});
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("OpenBLAS", "OpenBLAS for the host's processor, with 32-bit and 64-bit integers")
        .extends("ConfigureMake")
        .parameter("enable_ilp64", "bool", true, "Also build libraries with 64-bit integers")
        .parameter("ilp64_lib_suffix", "text", "64", "Names the one with the usual symbols; empty for none")
        .parameter("ilp64_symbol_suffix", "text", "64_", "Names the one whose symbols end so too; empty for none")
        .parameter("run_lapack_tests", "bool", false, "Run LAPACK's tests too")
        .parameter("max_failing_lapack_tests_num_errors", "integer", 0, "How many may miss their threshold")
        .parameter("max_failing_lapack_tests_other_errors", "integer", 0, "How many may fail in another way")
        .decision("target", target)
        .step("amend", amend)
        .skip("configure")
        .step("build", build)
        .step("test", test)
        .step("install", install)
        .step("sanitycheck", sanitycheck);
}
