#include "pytorch.hpp"

#include <blocksmith/shell.hpp>

#include <algorithm>

namespace blocksmith::pytorch {
namespace {

// Far beyond the slowest tests, since it is only meant for those that hang.
constexpr int seconds_for_each_test = 2 * 60 * 60;

/// As the recipe has it, so that it can be asked before the templates are known.
bool calls_run_test(Context& context) {
    const Value given = context.raw_parameter("runtest");
    const std::string runner = context.text("test_runner");
    if (!runner.empty()) return runner == "pytorch";
    if (version_is(context, "<1.8")) return false;  // its script lacks a function that the runner needs
    return given.is_text() ? contains(given.as_text(), "run_test.py") : given != false;
}

/// EasyBuild's name for the host's architecture, which is a key of excluded_tests.
std::string architecture_key(Context& context) {
    const std::string& arch = context.host().cpu.arch;
    return arch == "aarch64" ? "AArch64" : arch == "ppc64le" ? "POWER" : arch == "riscv64" ? "RISC-V-64" : arch;
}

bool is_list_of_texts(const Value& value) {
    const auto is_text = [](const Value& item) { return item.is_text() && item.truthy(); };
    return value.is_list() && std::all_of(value.as_list().begin(), value.as_list().end(), is_text);
}

std::vector<ExcludedTest> excluded_files(Context& context) {
    std::vector<ExcludedTest> files;
    const Value table = context.raw_parameter("excluded_tests");
    for (const auto& [key, names] : table.entries()) {
        if ((!key.empty() && key != architecture_key(context)) || !is_list_of_texts(names)) continue;
        const std::string why = "excluded_tests has it for " + (key.empty() ? "every architecture" : key);
        for (const std::string& name : names.texts()) files.push_back({name, why});
    }
    return files;
}

Value allowed_crashes(Context& context) {
    const Value given = context.parameter("allow_missing_failures");
    return given.truthy() ? given : Value();
}

}  // namespace

// The runner leaves the files out itself, so that it can name them and run them on request.
void set_exclusion_template(Step& step) {
    Strings words;
    for (const ExcludedTest& file : calls_run_test(step) ? std::vector<ExcludedTest>() : excluded_files(step))
        words.push_back(shell_quote(file.test));
    step.set_template("excluded_tests", words.empty() ? "" : "-x " + join_words(words));
}

void check_test_parameters(Context& context) {
    const Strings keys{"", "x86_64", "AArch64", "AArch32", "POWER", "RISC-V-32", "RISC-V-64"};
    const Value table = context.raw_parameter("excluded_tests");
    for (const auto& [key, names] : table.entries()) {
        if (!is_list_of_texts(names))
            context.error("wrong-type", "the value of '" + key + "' must be a list of test files", "excluded_tests");
        if (contains(keys, key)) continue;
        context.warning("unused-parameter",
                        "'" + key +
                            "' is not an architecture, so its tests are never excluded; known are x86_64, AArch64, "
                            "POWER and RISC-V-64, and '' for all",
                        "excluded_tests");
    }
    if (context.parameter("max_failed_tests").integer_or(0) < 0)
        context.error("invalid-parameter", "max_failed_tests must not be negative", "max_failed_tests");
}

void check_test_packages(Context& context) {
    if (!calls_run_test(context) || context.setting("skip-test-step").truthy() || context.setting("fetch").truthy() ||
        contains(context.texts("skipsteps"), "test"))
        return;
    for (const TestNeed& need : compatibility(context).test_needs) {
        if (!version_is(context, need.versions)) continue;
        const Answer<std::string> found =
            context.output_of(python_command(context, "import " + need.module + "; print(1)"));
        if (!found.known || !found.value.empty()) continue;
        context.error("pytorch-test-packages",
                      "the tests cannot start, since Python cannot import " + need.module + "; add " + need.software +
                          " to builddependencies",
                      "builddependencies");
    }
}

void run_tests(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy()) return;
    const auto set = [&](const char* name, const std::string& value, const char* why) {
        step.set_variable(name, value).lasts(Lifetime::step).because(why);
    };
    const std::string cache = join_path(step.unit().work_dir, "cache");
    step.make_directory(cache).because("PyTorch keeps no kernels unless $XDG_CACHE_HOME exists");
    set("TRITON_HOME", cache, "kernels that another build left in your home directory would be used");
    set("SANDCASTLE", "1", "it skips the tests that download");
    set("SKIP_TEST_BOTTLENECK", "1", "that test depends on timing");
    const bool is_named = calls_run_test(step);
    const std::string own = "cd test && " + python_program(step) + " run_test.py --verbose";
    Dict parameters{{"runtest", given.is_text() ? given.as_text() : own}, {"preinstallopts", install_prefix(step)}};
    if (is_named) parameters.set("test_runner", "pytorch");
    step.parent(parameters);
    if (!is_named) return;

    // run_test.py takes a name for all files that start with it.
    std::vector<ExcludedTest> exclusions = excluded_files(step);
    for (ExcludedTest& file : exclusions) file.test += "*";
    const int files_at_once = version_is(step, "<1.13") ? 1 : version_is(step, "<2.1") ? 2 : 3;
    Action& suite = step.action("test").exclusions(exclusions).jobs(std::min(files_at_once, step.parallel()));
    suite.with("allowances", Dict{{"other", step.parameter("max_failed_tests")}, {"crashes", allowed_crashes(step)}});
    suite.time_limit(seconds_for_each_test);
    if (!step.dependency("CUDA") && !rocm_of(step)) return;
    if (!step.host().gpus.empty()) {
        suite.needs_gpus();
    } else {
        step.test("GPU", "plain", "true")
            .not_run("this node has no GPU, so run_test.py makes only its tests for the CPU");
    }
}

}  // namespace blocksmith::pytorch
