#include "processor.hpp"

#include <blocksmith/mpi.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/toolchain.hpp>

using namespace blocksmith;
using namespace blocksmith::numerics;

namespace {

// configs/numerics.toml
struct InstructionSet {
    std::string name, baseline, avoid, link;
    Strings options, precisions{"single", "double"};
    bool gcc_only = false, on_request = false;
    BLOCKSMITH_FIELDS(required(name), baseline, avoid, link, required(options), precisions, gcc_only, on_request)
};
struct Hardware {
    std::vector<InstructionSet> instructions;
    Strings quad_precision;  ///< the architectures that have it
    BLOCKSMITH_FIELDS(required(instructions), required(quad_precision))
};
struct Facts {
    Hardware fftw;
    BLOCKSMITH_FIELDS(required(fftw))
};

/// Each is an iteration.
struct Precision {
    std::string name;
    std::string option;
    std::string letter;  ///< in the names of its files
};

std::vector<Precision> precisions(Context& context) {
    const host::Host& host = context.host();
    const bool has_quad = contains(context.data<Facts>("numerics.toml").fftw.quad_precision, host.cpu.arch);
    std::vector<Precision> wanted;
    for (const Precision& precision :
         {Precision{"single", "--enable-single", "f"}, Precision{"double", "", ""},
          Precision{"long_double", "--enable-long-double", "l"}, Precision{"quad", "--enable-quad-precision", "q"}}) {
        if (!context.flag("with_" + precision.name + "_prec")) continue;
        if (precision.name != "quad" || has_quad) {
            wanted.push_back(precision);
        } else {
            context.record("quad precision", {false, "there is no __float128 on " + describe_processor(host), ""});
        }
    }
    return wanted;
}

Precision current_precision(Context& context) {
    const std::vector<Precision> all = precisions(context);
    const auto index = static_cast<std::size_t>(context.iteration());
    return index < all.size() ? all[index] : Precision{"double", "", ""};
}

bool has_mpi(Context& context, const Precision& precision) {
    return context.flag("with_mpi") && !context.toolchain().families.mpi.empty() && precision.name != "quad";
}

// No reason is given for instructions that the host lacks.
Decision use_instructions(Context& context, const InstructionSet& row) {
    const std::string& name = row.name;
    Value asked = context.parameter("use_" + name);
    if (name == "fma4" && asked.is_none()) asked = context.parameter("use_fma");
    if (!asked.is_none()) return {asked, "the recipe's use_" + name, ""};
    const host::Host& host = context.host();
    const bool is_baseline = row.baseline == host.cpu.arch;
    if (row.on_request || (!is_baseline && !contains(host.cpu.features, name))) return {false, "", ""};
    if (!context.flag("auto_detect_cpu_features")) return {false, "auto_detect_cpu_features is off", ""};
    if (is_baseline) return {true, "every " + row.baseline + " processor has " + name, ""};
    if (is_generic_build(context)) return {false, "--optarch=GENERIC", ""};
    if (!row.avoid.empty() && (!row.gcc_only || context.toolchain().families.compiler == "GCC"))
        return {false, row.avoid + "; use_" + name + " turns it on", row.link};
    return {true, describe_processor(host) + " has " + name, ""};
}

void add_instructions(Context& context, const Precision& precision, Options& options) {
    const auto facts = context.data<Facts>("numerics.toml");
    for (const InstructionSet& row : facts.fftw.instructions) {
        if (!contains(row.precisions, precision.name)) continue;
        const Decision decision = use_instructions(context, row);
        if (!decision.value.truthy() && !decision.why.empty()) context.record(row.options.at(0), decision);
        for (const std::string& option : row.options) {
            if (decision.value.truthy() && options.value(option).empty()) options.add(option, decision.why);
        }
    }
}

void amend(Step& step) {
    step.parent();
    const std::vector<Precision> all = precisions(step);
    if (all.empty()) step.error("invalid-parameter", "every precision is turned off", "with_double_prec");
    if (step.raw_parameter("configopts").is_list())
        step.error("invalid-parameter", "the precisions are the iterations, so configopts cannot be a list",
                   "configopts");
    if (all.size() < 2) return;
    for (const Precision& precision : all) step.add_iteration({}).because("for " + precision.name + " precision");
}

void configure(Step& step) {
    const Precision precision = current_precision(step);
    Options options(step, "configopts");
    if (!precision.option.empty()) options.add(precision.option, "with_" + precision.name + "_prec");
    if (has_mpi(step, precision)) options.add("--enable-mpi", "with_mpi, and the toolchain has MPI");
    if (step.toolchain().options.pic) options.add("--with-pic", "the toolchain option pic is set");
    for (const std::string kind : {"openmp", "shared", "threads"}) {
        if (step.flag("with_" + kind)) options.add("--enable-" + kind, "with_" + kind);
    }
    add_instructions(step, precision, options);
    step.parent({{"configopts", options.text()}});
}

Decision test_runner(Context& context) {
    if (!ends_with(context.argument().as_text(), "check")) return context.inherited();
    return {"fftw", "FFTW prints each round of tests that it passes", ""};
}

void test(Step& step) {
    constexpr int ranks_of_make_check = 4;
    const Precision precision = current_precision(step);
    step.parent();
    for (Action& action : step.actions()) {
        if (!action.is(ActionKind::test)) continue;
        action.suite(step.name() + " " + precision.name);
        if (has_mpi(step, precision)) with_mpi_ranks(step, action, ranks_of_make_check);
    }
}

void expect_libraries(Step& step, bool only_mpi) {
    for (const char* header : {"include/fftw3.h", "include/fftw3.f"}) step.expect_file({header});
    for (const Precision& precision : precisions(step)) {
        const std::string interface = "include/fftw3" + (precision.letter == "f" ? "" : precision.letter);
        step.expect_file({interface + ".f03"});
        Strings kinds;
        if (has_mpi(step, precision)) {
            kinds.emplace_back("_mpi");
            step.expect_file({"include/fftw3-mpi.h"});
            step.expect_file({interface + "-mpi.f03"});
        }
        if (!only_mpi) {
            kinds.emplace_back("");
            if (step.flag("with_openmp")) kinds.emplace_back("_omp");
            if (step.flag("with_threads")) kinds.emplace_back("_threads");
            step.expect_file({"bin/fftw" + precision.letter + "-wisdom"});
        }
        for (const std::string& kind : kinds) {
            const std::string library = "lib/libfftw3" + precision.letter + kind;
            step.expect_file({library + ".a"});
            if (step.flag("with_shared")) step.expect_file({library + ".so"});
        }
    }
}

void sanitycheck(Step& step) {
    expect_libraries(step, false);
    step.expect_file({"bin/fftw-wisdom-to-conf"});
    step.expect_directory({"lib/pkgconfig"});
}

void check_mpi_part(Step& step) {
    step.parent();
    if (!step.dependency("FFTW"))
        step.error("missing-dependency", "FFTW.MPI needs FFTW as a dependency", "dependencies");
    if (step.toolchain().families.mpi.empty())
        step.error("missing-mpi", "FFTW.MPI needs a toolchain with MPI", "toolchain");
}

void keep_mpi_part(Step& step) {
    for (const char* folder : {"bin", "share", "lib/pkgconfig", "lib/cmake", "lib64/pkgconfig", "lib64/cmake"})
        step.remove(join_path(step.install_dir(), folder)).because("FFTW's own module has that");
    step.parent();
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    Easyblock& fftw = plugin.easyblock("FFTW", "FFTW in each precision, with the host's vector instructions");
    for (const std::string name :
         {"altivec", "asimd", "avx", "avx2", "avx512", "fma4", "neon", "sse", "sse2", "sve", "vsx"})
        fftw.parameter("use_" + name, "bool", {}, "Use " + name + "; by default the host decides");
    for (const std::string name : {"single", "double", "long_double", "quad"})
        fftw.parameter("with_" + name + "_prec", "bool", true, "Build the libraries of this precision");
    fftw.extends("ConfigureMake")
        .parameter("use_fma", "bool", {}, "The old name of use_fma4")
        .parameter("auto_detect_cpu_features", "bool", true, "Use the vector instructions that the host has")
        .parameter("with_mpi", "bool", true, "Build the MPI libraries, if the toolchain has MPI")
        .parameter("with_openmp", "bool", true, "Build the OpenMP libraries")
        .parameter("with_threads", "bool", true, "Build the libraries for POSIX threads")
        .parameter("with_shared", "bool", true, "Build shared libraries too")
        .decision("test_runner", test_runner)
        .step("amend", amend)
        .step("configure", configure)
        .step("test", test)
        .step("sanitycheck", sanitycheck);

    plugin.easyblock("FFTW.MPI", "The MPI libraries for an installed FFTW")
        .extends("FFTW")
        .parameter("with_openmp", "bool", false, "Build the OpenMP libraries")
        .parameter("with_threads", "bool", false, "Build the libraries for POSIX threads")
        .parameter("with_quad_prec", "bool", false, "Build the libraries of this precision, which has no MPI")
        .step("check", check_mpi_part)
        .step("postproc", keep_mpi_part)
        .step("sanitycheck", [](Step& step) { expect_libraries(step, true); });
}
