#include "llvm.hpp"

using namespace blocksmith;

namespace llvm {
namespace {

struct Switch {
    const char* parameter;
    const char* needs;  ///< another parameter, or "clang" for any build that is not minimal
    Strings projects;
    Strings runtimes;
};

const std::vector<Switch>& switches() {
    static const std::vector<Switch> all{
        {"use_polly", "clang", {"polly"}, {}},
        {"build_clang_extras", "clang", {"clang-tools-extra"}, {}},
        {"build_lld", "clang", {"lld"}, {}},
        {"build_lldb", "clang", {"lldb"}, {}},
        {"build_bolt", "clang", {"bolt"}, {}},
        {"build_runtimes", "clang", {}, {"compiler-rt", "libunwind", "libcxx", "libcxxabi"}},
        {"build_openmp", "clang", {}, {"openmp"}},
        {"build_openmp_offload", "build_openmp", {}, {}},
        {"build_openmp_tools", "build_openmp", {}, {}},
        {"build_openmp_library_aliases", "build_openmp", {}, {}},
        {"install_libcxx_modules", "build_runtimes", {}, {}},
        {"python_bindings", "clang", {}, {}},
        {"bootstrap", "clang", {}, {}},
        {"full_llvm", "bootstrap", {}, {}},
        {"full_llvm", "build_lld", {}, {}},
        {"full_llvm", "build_runtimes", {}, {}},
    };
    return all;
}

void append(Strings& to, const Strings& more) {
    to.insert(to.end(), more.begin(), more.end());
}

Strings features_of_all_stages(Context& context) {
    Strings features{"host:" + context.host().cpu.arch};
    for (const host::Gpu& gpu : context.host().gpus) features.push_back("host:" + gpu.vendor);
    for (const char* parameter : {"assertions", "build_shared_libs", "disable_werror", "enable_rtti", "use_pic"}) {
        if (context.flag(parameter)) features.emplace_back(parameter);
    }
    for (const Dependency& dependency : context.dependencies()) {
        // Through ICU, libxml2 may bring in GCC's libstdc++.
        if (dependency.build_only || (dependency.name == "libxml2" && is_on(context, "full_llvm"))) continue;
        features.push_back("uses:" + dependency.name);
    }
    return features;
}

// It only has to compile the next stage.
Stage early_stage(Context& context, int number) {
    Stage stage{number, {"llvm", "clang"}, {}, {"Native"}, features_of_all_stages(context)};
    if (is_on(context, "build_lld")) stage.projects.emplace_back("lld");
    if (number == 2 && is_on(context, "full_llvm")) {
        stage.runtimes = {"compiler-rt", "libunwind", "libcxx", "libcxxabi"};
        stage.features.emplace_back("self-contained");
    }
    return stage;
}

Stage last_stage(Context& context, int number) {
    Stage stage{number, {"llvm"}, {}, context.decide("targets").texts(), features_of_all_stages(context)};
    if (is_on(context, "clang")) append(stage.projects, {"mlir", "clang", "flang"});
    for (const Switch& each : switches()) {
        if (!is_on(context, each.parameter)) continue;
        stage.features.emplace_back(each.parameter);
        append(stage.projects, each.projects);
        append(stage.runtimes, each.runtimes);
    }
    if (stage.has("build_openmp_offload") && version_in(context.version(), ">=19"))
        stage.runtimes.emplace_back("offload");
    for (const char* parameter : {"debug_tests", "skip_sanitizer_tests", "test_suite_include_benchmarks"}) {
        if (context.flag(parameter)) stage.features.emplace_back(parameter);
    }
    for (const std::string target : {"NVPTX", "AMDGPU"}) {
        if (contains(stage.targets, target) || contains(stage.targets, "all"))
            stage.features.push_back("target:" + target);
    }
    stage.features.emplace_back("final");
    if (stage.has("full_llvm")) stage.features.emplace_back("self-contained");
    if (!context.flag("skip_all_tests") && context.flag("runtest")) stage.features.emplace_back("tests");
    return stage;
}

}  // namespace

bool is_on(Context& context, const std::string& parameter) {
    if (parameter == "clang") return !context.flag("minimal");
    bool result = context.flag(parameter);
    for (const Switch& each : switches())
        result = result && (parameter != each.parameter || is_on(context, each.needs));
    return result;
}

void check_switches(Step& step) {
    for (const Switch& each : switches()) {
        const std::string parameter = each.parameter, needs = each.needs;
        if (!step.raw_parameter(parameter).truthy() || is_on(step, needs)) continue;
        step.error("conflicting-parameters",
                   join_words({parameter, step.flag("minimal") ? "does not go with minimal" : "needs " + needs}),
                   parameter);
    }
    if (is_on(step, "clang") && version_in(step.version(), "<18"))
        step.error("unsupported-parameter", "before LLVM 18, only minimal = True is supported", "minimal");
}

std::vector<Stage> stages_of(Context& context) {
    std::vector<Stage> stages;
    if (is_on(context, "bootstrap")) stages = {early_stage(context, 1), early_stage(context, 2)};
    stages.push_back(last_stage(context, static_cast<int>(stages.size()) + 1));
    for (Stage& stage : stages) {
        append(stage.features, stage.projects);
        append(stage.features, stage.runtimes);
    }
    return stages;
}

bool applies(Context& context, const Stage& stage, const Scope& scope) {
    bool holds = version_in(context.version(), scope.versions);
    for (const std::string& feature : scope.when) holds = holds && stage.has(feature);
    for (const std::string& feature : scope.unless) holds = holds && !stage.has(feature);
    return holds;
}

}  // namespace llvm
