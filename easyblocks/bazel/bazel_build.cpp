#include "bazel.hpp"

#include <algorithm>

namespace blocksmith::bazel {

std::string spell(Context& context, const std::string& kind, const Value& options) {
    Strings words;
    for (const Option& item : decode<std::vector<Option>>(options)) {
        context.record("bazel " + kind + " option", {item.option, item.why, item.source});
        words.push_back(shell_quote(item.option));
    }
    return join(words, " ");
}

std::string bazel(Context& context, const char* command) {
    return join_words({"bazel", spell(context, "startup", context.decide("startup_options")), command});
}

Strings patterns(Context& context, const char* parameter) {
    const Value given = context.parameter(parameter);
    return given.is_text() ? split_words(given.as_text()) : given.texts();
}

Strings test_patterns(Context& context) {
    const Strings given = patterns(context, "test_targets");
    return given.empty() && context.flag("runtest") ? Strings{"//..."} : given;
}

std::string spell_targets(const Strings& targets) {
    Strings words;
    if (contains(" " + join(targets, " "), " -")) words.emplace_back("--");
    for (const std::string& target : targets) words.push_back(shell_quote(target));
    return join(words, " ");
}

namespace {

void check(Step& step) {
    step.parent();
    check_repositories(step);
}

void fetch(Step& step) {
    step.parent();
    fetch_repositories(step);
}

void prepare(Step& step) {
    step.parent();
    step.make_directory(private_dir(step, "home"));
    step.set_variable("HOME", private_dir(step, "home")).because("your .bazelrc and caches stay out of the build");
    step.make_directory(private_dir(step, "tmp"));
    step.set_variable("TMPDIR", private_dir(step, "tmp")).because("temporary files can outgrow /tmp");
    if (step.variable("JAVA_HOME").value.empty()) {
        const std::string jdk(
            trim(step.output_of(R"sh(javac=$(command -v javac) && dirname "$(dirname "$(realpath "$javac")")")sh")
                     .value_or("")));
        if (!jdk.empty()) step.set_variable("JAVA_HOME", jdk).because("a Bazel without a JDK of its own needs one");
    }
    lay_out_repositories(step);
}

void configure(Step& step) {
    const std::string command = step.text("configure_cmd");
    if (!command.empty())
        step.run(join_words({step.text("preconfigopts"), command, step.text("configopts")})).id("configure");
}

void build(Step& step) {
    const std::string command =
        join_words({step.text("prebuildopts"), bazel(step, "build"), spell(step, "build", step.decide("build_options")),
                    step.text("buildopts"), spell_targets(patterns(step, "build_targets"))});
    step.run(command).id("build").jobs(static_cast<int>(step.decide("bazel_jobs").as_integer()));
}

/// Whether a later pattern brings back part of what the negative one at `index` leaves out.
bool is_partly_undone(const Strings& targets, std::size_t index) {
    const std::string& negative = targets[index];
    const std::string package = negative.substr(1, std::min(negative.find("/..."), negative.find(":all")) - 1);
    return std::any_of(targets.begin() + static_cast<std::ptrdiff_t>(index) + 1, targets.end(), [&](const auto& later) {
        return later == package || starts_with(later, package + ":") || starts_with(later, package + "/");
    });
}

void add_gpu_options(Step& step, const std::string& own, List& options) {
    // A wrapper of the project's own numbers the GPUs from 0, which is right only if none is hidden.
    if (contains(own, "--run_under") && step.host().unavailable_gpus.empty()) return;
    options.push_back(option("--run_under=" + shell_quote(step.unit().data_dir + "/scripts/with-one-gpu"),
                             "each test gets one of the visible GPUs to itself"));
    for (const std::string name : {"BLOCKSMITH_GPUS", "BLOCKSMITH_GPU_VARIABLE", "BLOCKSMITH_GPU_LOCKS"})
        options.push_back(option("--test_env=" + name, "for with-one-gpu"));
}

Action& run_pass(Step& step, const TestPass& pass) {
    const std::string &suite = pass.suite, &own = pass.testopts;
    const std::int64_t budget = step.decide("bazel_jobs").as_integer();
    const std::int64_t wanted = step.parameter("test_max_parallel").integer_or(0);
    std::int64_t at_once = wanted > 0 ? std::min(wanted, budget) : budget;
    std::string why = at_once < budget ? "test_max_parallel" : "the budget of this build";
    List options = pass.options, last;
    if (pass.gpus) {
        at_once = std::clamp<std::int64_t>(static_cast<std::int64_t>(step.unit().gpus.size()), 1, at_once);
        why = "at most one test on each GPU";
        add_gpu_options(step, own, last);
    }
    options.push_back(option("--local_test_jobs=" + std::to_string(at_once), why));
    const std::string command =
        join_words({step.text("pretestopts"), bazel(step, "test"), spell(step, "build", step.decide("build_options")),
                    spell(step, "test", step.decide("test_options")), spell(step, suite + " test", options), own,
                    spell(step, suite + " test", last)});
    Action& action = step.test(suite, "bazel", command).id(suite).jobs(static_cast<int>(at_once));
    return action.needs_gpus(pass.gpus).not_run(pass.not_run);
}

void test(Step& step) {
    const Strings given = test_patterns(step);
    if (given.empty()) return;
    Strings targets;
    std::vector<ExcludedTest> exclusions;
    for (std::size_t index = 0; index < given.size(); ++index) {
        if (starts_with(given[index], "-") && !is_partly_undone(given, index)) {
            exclusions.push_back({given[index].substr(1), "test_targets leaves it out"});
        } else {
            targets.push_back(given[index]);
        }
    }
    if (targets.empty()) return step.error("invalid-parameter", "test_targets only leaves tests out", "test_targets");
    for (const TestPass& pass : step.decide<std::vector<TestPass>>("test_passes"))
        run_pass(step, pass).targets(targets).exclusions(exclusions);
}

void install(Step& step) {
    step.run(bazel(step, "shutdown")).id("shutdown").because("the server would outlive the build");
    const Value files = step.parameter("files_to_copy");
    for (const Value& item : files.items()) {
        const List pair = item.is_list() ? item.as_list() : List{item, ""};
        if (pair.size() != 2 || !pair[1].is_text() || pair[0].is_dict()) {
            step.error("invalid-parameter", "an item must be a pattern, or [patterns, directory]", "files_to_copy");
            continue;
        }
        for (const std::string& pattern : pair[0].texts())
            step.copy_matches(step.start_dir(), pattern, join_path(step.install_dir(), pair[1].as_text()));
    }
}

Decision debug_build(Context& context) {
    return {context.toolchain().options.debug, ""};
}

Decision action_variables(Context& context) {
    List variables{variable("HOME", private_dir(context, "home"), "tools write caches there")};
    if (context.toolchain().families.compiler == "Intel") {
        for (const char* name : {"INTEL_LICENSE_FILE", "LM_LICENSE_FILE", "I_MPI_ROOT"})
            variables.push_back(variable(name, {}, "Intel's compilers need it"));
    }
    return {variables, ""};
}

Decision test_passes(Context& context) {
    return {List{encode(TestPass{"bazel", context.text("testopts")})}, ""};
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("BazelBuild", "Builds and tests with Bazel, and copies the results")
        .parameter("build_targets", "texts|text", "//...", "Target patterns to build")
        .parameter("test_targets", "texts|text", {}, "Target patterns to test; those with a minus become exclusions")
        .parameter("test_max_parallel", "integer", {}, "The most tests that run at once")
        .parameter("jvm_max_memory", "integer|text", 4096, "The heap of Bazel's server in MiB; none leaves it to Java")
        .parameter("files_to_copy", "list", {}, "What to install: patterns, or pairs of patterns and a directory")
        .parameter("external_repositories", "table", {},
                   "Repositories by name, each with source, patches, build_file and strip_components")
        .parameter("repository_archives", "list", {}, "Files that Bazel gets from the source path, not the network")
        .shell_parameter("configure_cmd", "text", {}, "A command to run before the build, such as ./configure")
        .decision("bazel_version", version)
        .decision("bazel_jobs", jobs)
        .decision("debug_build", debug_build)
        .decision("startup_options", startup_options)
        .decision("build_options", build_options)
        .decision("test_options", test_options)
        .decision("action_variables", action_variables)
        .decision("test_passes", test_passes)
        .decision("is_downloaded", is_downloaded)
        .step("check", check)
        .step("fetch", fetch)
        .step("prepare", prepare)
        .step("configure", configure)
        .step("download", download)
        .step("build", build)
        .step("test", test)
        .step("install", install);
}

}  // namespace blocksmith::bazel
