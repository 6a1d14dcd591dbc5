#include "bazel.hpp"

#include <algorithm>

namespace blocksmith::bazel {
namespace {

/// configs/threads.toml
struct ThreadVariables {
    Strings pools, pools_of_pools;
    BLOCKSMITH_FIELDS(required(pools), required(pools_of_pools))
};

void add_resources(Context& context, List& options) {
    const std::string cores = std::to_string(context.decide("bazel_jobs").as_integer());
    options.push_back(option("--jobs=" + cores, "the budget of this build"));
    // Bazel's own default is two thirds too, but of the whole node.
    const std::int64_t memory = context.unit().memory_mib * 2 / 3;
    const struct {
        const char *versions, *cores, *memory;
    } spellings[] = {{">=0.23,<7.4.1", "--local_cpu_resources=", "--local_ram_resources="},
                     {">=7.4.1", "--local_resources=cpu=", "--local_resources=memory="}};
    for (const auto& spelling : spellings) {
        if (!version_is(context, spelling.versions)) continue;
        options.push_back(option(spelling.cores + cores, "Bazel would count the node's cores, not the job's"));
        if (memory > 0)
            options.push_back(option(spelling.memory + std::to_string(memory), "two thirds of the usable MiB"));
    }
}

void add_action_variables(Context& context, List& options) {
    if (version_is(context, "<6"))
        options.push_back(option("--distinct_host_configuration=false", "tools are built once, not twice"));
    const bool has_host_option = version_is(context, ">=3.7");
    for (const Variable& variable : context.decide<std::vector<Variable>>("action_variables")) {
        const std::string text = variable.name + (variable.value.is_none() ? "" : "=" + variable.value.as_text());
        options.push_back(option("--action_env=" + text, variable.why));
        if (has_host_option)
            options.push_back(option("--host_action_env=" + text, "from Bazel 3.7, tools do not get --action_env"));
    }
}

}  // namespace

Decision version(Context& context) {
    if (const auto bazel = context.dependency("Bazel")) return {bazel->version, "the dependency"};
    const Strings words = split_words(context.output_of("bazel --version").value_or(""));
    if (words.size() == 2 && parse_integer(words[1].substr(0, 1))) return {words[1], "what bazel --version prints"};
    return {"", "Bazel is not a dependency and names no version, so options that depend on it are left out"};
}

bool version_is(Context& context, const char* range) {
    const std::string found = context.decide("bazel_version").text_or();
    return !found.empty() && version_in(found, range);
}

Decision jobs(Context& context) {
    const int most = version_is(context, "<3") ? 64 : 128;
    if (context.parallel() <= most || context.raw_parameter("maxparallel").truthy()) return {context.parallel(), ""};
    return {most, "Bazel has hung with about 176 jobs; the recipe's maxparallel replaces this limit"};
}

Decision startup_options(Context& context) {
    List options{option("--output_user_root=" + private_dir(context, "output"), "nothing is shared with other builds"),
                 option("--max_idle_secs=900", "the server ends by itself even if Blocksmith is killed outright")};
    if (version_is(context, ">=4"))
        options.push_back(option("--local_startup_timeout_secs=300", "the server starts slowly on shared disks"));
    const Value given = context.parameter("jvm_max_memory");
    const std::int64_t heap = given.is_text() ? parse_integer(given.as_text()).value_or(0) : given.integer_or(0);
    if (heap > 0) {
        const std::int64_t first = std::min<std::int64_t>(heap, 512);
        options.push_back(option("--host_jvm_args=-Xms" + std::to_string(first) + "m", "the server starts small"));
        options.push_back(option("--host_jvm_args=-Xmx" + std::to_string(heap) + "m", "jvm_max_memory"));
    } else if (given.truthy()) {
        context.error("invalid-parameter", "jvm_max_memory must be a number of MiB", "jvm_max_memory");
    }
    return {options, ""};
}

Decision build_options(Context& context) {
    List options;
    if (context.decide("debug_build").truthy()) {
        for (const char* text : {"--compilation_mode=dbg", "--strip=never", "--copt=-Og"})
            options.push_back(option(text, "the toolchain option debug"));
    } else {
        options.push_back(option("--compilation_mode=opt", "Bazel's default is not to optimise"));
    }
    if (context.toolchain().options.pic) options.push_back(option("--copt=-fPIC", "the toolchain option pic"));
    options.push_back(option("--verbose_failures", "a failed command is shown in full"));
    add_resources(context, options);
    add_action_variables(context, options);
    add_repository_options(context, options);
    add_download_options(context, options);
    return {options, ""};
}

Decision test_options(Context& context) {
    List options{option("--test_output=errors", "the logs of failed tests go into ours"),
                 option("--build_tests_only", "what no test needs is not built")};
    const auto threads = context.data<ThreadVariables>("threads.toml");
    for (const Strings& group : {threads.pools, threads.pools_of_pools}) {
        for (const std::string& name : group)
            options.push_back(option("--test_env=" + name, "Bazel would hide this thread limit from the tests"));
    }
    return {options, ""};
}

}  // namespace blocksmith::bazel
