#pragma once

#include <blocksmith/context.hpp>

// For easyblocks that extend BazelBuild or TensorFlow, whose decisions are lists:
//     .decision("build_options", [](Context& context) {
//         return bazel::extended(context, {bazel::option("--config=nonccl", "our nodes have one GPU")});
//     })

namespace blocksmith::bazel {

/// An item of startup_options, build_options and test_options, and of a test pass's options.
struct Option {
    std::string option, why, source;
    BLOCKSMITH_FIELDS(required(option), why, source)
};
inline Value option(std::string_view text, std::string_view why, std::string_view source = {}) {
    return encode(Option{std::string(text), std::string(why), std::string(source)});
}

/// An item of action_variables, where none passes on the build's own value, and of TensorFlow's configure_answers,
/// cuda_answers and repository_variables.
struct Variable {
    std::string name;
    Value value;
    std::string why;
    BLOCKSMITH_FIELDS(required(name), value, why)
};
inline Value variable(std::string_view name, Value value, std::string_view why) {
    return encode(Variable{std::string(name), std::move(value), std::string(why)});
}

/// An item of test_passes: one `bazel test`.
struct TestPass {
    std::string suite;
    std::string testopts;
    std::optional<std::string> not_run;  ///< why it is left out
    List options;
    bool gpus = false;
    BLOCKSMITH_FIELDS(required(suite), testopts, sparse(not_run), sparse(options), sparse(gpus))
};

/// The list that the extended easyblock would decide on, and more.
inline Decision extended(Context& context, const List& more) {
    List all = context.inherited().value.items();
    all.insert(all.end(), more.begin(), more.end());
    return {all, "", ""};
}

}  // namespace blocksmith::bazel
