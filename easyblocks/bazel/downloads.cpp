// `install --fetch` has Bazel analyse the targets, which fills a repository cache on the source path.

#include "bazel.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/paths.hpp>

namespace blocksmith::bazel {
namespace {

struct State {
    Strings analysed_suites;
    BLOCKSMITH_FIELDS(analysed_suites)
};

std::string store_in(const std::string& source_path) {
    return source_path + "/b/Bazel/downloads";
}

/// Archives are kept by their checksums, for all packages together. This has the rest.
std::string own_dir(Context& context, const std::string& store) {
    return join({store, "modules", context.unit().module, context.name()}, "/");
}

std::string stamp_file(Context& context, const std::string& store) {
    return own_dir(context, store) + "/fetched-" + std::to_string(context.iteration()) + ".json";
}

/// What decides on the downloads.
std::string stamp(Context& context) {
    Dict facts{{"arch", context.host().cpu.arch}};
    for (const char* name : {"sources", "patches", "checksums", "dependencies", "builddependencies", "buildopts",
                             "test_targets", "testopts"})
        facts.set(name, context.raw_parameter(name));
    return to_json(facts) + "\n";
}

/// Empty unless --fetch has completed for this recipe.
std::string filled_store(Context& context) {
    for (const std::string& source_path : context.unit().source_paths) {
        std::string store = store_in(source_path);
        const std::string found = context.read_file(stamp_file(context, store)).value_or("");
        if (!found.empty() && found == stamp(context)) return store;
    }
    return "";
}

std::string store_to_fill(Context& context) {
    return store_in(context.unit().source_paths.at(0));
}

void analyse(Step& step) {
    const std::string options = spell(step, "build", step.decide("build_options"));
    step.run(join_words({step.text("prebuildopts"), bazel(step, "build --nobuild"), options, step.text("buildopts"),
                         spell_targets(patterns(step, "build_targets"))}))
        .id("analyse")
        .because("Bazel downloads what it needs to analyse the targets");
    Strings suites;
    const Strings targets = test_patterns(step);
    using Passes = std::vector<TestPass>;
    for (const TestPass& pass : targets.empty() ? Passes() : step.decide<Passes>("test_passes")) {
        if (pass.not_run && !pass.not_run->empty()) continue;
        const std::string& suite = suites.emplace_back(pass.suite);
        step.run(join_words({step.text("pretestopts"), bazel(step, "test --nobuild --keep_going"), options,
                             spell(step, "test", step.decide("test_options")),
                             spell(step, suite + " test", pass.options), pass.testopts, spell_targets(targets)}))
            .id(suite)
            .may_fail()
            .because("it always fails, since it runs no test");
    }
    step.remember(State{suites});
    step.run(bazel(step, "shutdown")).id("shutdown");
    step.again();
}

/// What else keeps a test from being analysed is for the build to report.
bool has_all_for(Step& step, const std::string& suite) {
    const Answer<CommandResult> result = step.result(suite);
    if (!result.known) return true;
    constexpr int no_tests = 4;
    const bool has_analysed = result.value.exit_code <= 1 || result.value.exit_code == no_tests;
    for (const std::string& line : split(result.value.output, '\n')) {
        const bool is_about_fetching = contains(line, "Error downloading") || contains(line, "during the fetch of");
        if (!starts_with(line, "ERROR") || (has_analysed && !is_about_fetching)) continue;
        step.error("bazel-download-failed", join_words({"for the test suite", "'" + suite + "':", line}));
        return false;
    }
    if (!has_analysed) {
        step.error("bazel-download-failed", "analysing the test suite '" + suite + "' exited with status " +
                                                std::to_string(result.value.exit_code));
    }
    return has_analysed;
}

void finish(Step& step) {
    for (const std::string& suite : step.state<State>().analysed_suites) {
        if (!has_all_for(step, suite)) return;
    }
    const std::string store = store_to_fill(step);
    // rules_python gets these with pip, past Bazel's cache.
    for (const std::string& wheel : step.glob(private_dir(step, "output"), "*/external/*/*.whl").value_or({}))
        step.copy(wheel, join({own_dir(step, store), "wheels", base_name(wheel)}, "/"));
    step.write(stamp_file(step, store), stamp(step)).because("the build takes its downloads from here");
}

}  // namespace

Decision is_downloaded(Context& context) {
    return {!filled_store(context).empty(), ""};
}

void download(Step& step) {
    if (step.round() > 0) return finish(step);
    if (filled_store(step).empty() || step.setting("force-download").truthy()) analyse(step);
}

void add_download_options(Context& context, List& options) {
    const bool is_filling = context.setting("fetch").truthy();
    const std::string store = is_filling ? store_to_fill(context) : filled_store(context);
    if (store.empty()) return;
    options.push_back(option("--repository_cache=" + store + "/repositories", "--fetch fills it"));
    const std::string wheels = own_dir(context, store) + "/wheels";
    if (is_filling || !context.is_directory(wheels).value_or(false)) return;
    // pip splits PIP_FIND_LINKS at spaces.
    const std::string link = "file://" + replace_all(replace_all(wheels, "%", "%25"), " ", "%20");
    for (const std::string& variable :
         Strings{"RULES_PYTHON_PIP_ISOLATED=0", "PIP_NO_INDEX=1", "PIP_FIND_LINKS=" + link})
        options.push_back(option("--repo_env=" + variable, "pip takes the wheels that --fetch has kept"));
}

}  // namespace blocksmith::bazel
