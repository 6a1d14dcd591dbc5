#pragma once

#include <blocksmith/context.hpp>

// For easyblocks that extend BazelBuild or TensorFlow, whose decisions are lists:
//     .decision("build_options", [](Context& context) {
//         return bazel::extended(context, {bazel::option("--config=nonccl", "our nodes have one GPU")});
//     })

namespace blocksmith::bazel {

/// An item of startup_options, build_options and test_options, and of a test pass's options.
inline Value option(std::string_view text, std::string_view why, std::string_view source = {}) {
    return Dict{{"option", text}, {"why", why}, {"source", source}};
}

/// An item of action_variables, where none passes on the build's own value, and of TensorFlow's configure_answers,
/// cuda_answers and repository_variables.
inline Value variable(std::string_view name, Value value, std::string_view why) {
    return Dict{{"name", name}, {"value", std::move(value)}, {"why", why}};
}

/// The list that the extended easyblock would decide on, and more.
inline Decision extended(Context& context, const List& more) {
    List all = context.inherited().value.items();
    all.insert(all.end(), more.begin(), more.end());
    return {all, "", ""};
}

}  // namespace blocksmith::bazel
