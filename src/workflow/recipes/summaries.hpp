#pragma once

#include "resolve/summary.hpp"
#include "workflow/invocation.hpp"

namespace blocksmith::workflow {

/// Each function words one recipe, on any thread. What it returns is called in the order of the recipes.
struct SummaryWriter {
    using Print = std::function<void()>;
    std::function<Print(resolve::Summary)> summary;
    std::function<Print(const std::string& file, const Error&)> failure;
};

/// Resolves the recipes that the operands name. One that cannot be read does not stop the rest.
void summarise_recipes(const Invocation& invocation, const SummaryWriter& writer);

}  // namespace blocksmith::workflow
