#include "workflow/recipes/summaries.hpp"

#include "workflow/resolving.hpp"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

namespace blocksmith::workflow {
namespace {

/// A file, or an operand that names none.
using LocatedRecipe = std::pair<std::string, std::optional<Error>>;

std::vector<LocatedRecipe> locate_each(const resolve::Finder& finder, const Strings& operands) {
    std::vector<LocatedRecipe> located;
    for (const std::string& operand : operands) {
        auto error = catch_error([&] {
            for (std::string& file : finder.locate_all({operand})) located.emplace_back(std::move(file), std::nullopt);
        });
        if (error) located.emplace_back(operand, std::move(error));
    }
    return located;
}

}  // namespace

void summarise_recipes(const Invocation& invocation, const SummaryWriter& writer) {
    using Print = SummaryWriter::Print;
    const resolve::Resolver resolver(resolve_options(invocation));
    const std::vector<LocatedRecipe> recipes = locate_each(resolver.finder(), invocation.operands);
    std::size_t next = 0;

    const auto take = [&](tbb::flow_control& control) {
        if (next == recipes.size()) control.stop();
        return next++;
    };
    const auto read = [&](std::size_t index) {
        const std::string& file = recipes[index].first;
        if (const auto& not_found = recipes[index].second) return writer.failure(file, *not_found);
        Print print;
        auto error = catch_error([&] { print = writer.summary(resolve::summary_of(resolver.resolve(file))); });
        if (error && error->position.file.empty()) error->position.file = file;
        return error ? writer.failure(file, *error) : std::move(print);
    };
    const auto write = [](const Print& print) { print(); };
    const int wanted = invocation.settings[setting::parallel];
    const int cores = tbb::this_task_arena::max_concurrency();
    const int threads = recipes.size() == 1 ? 1 : wanted > 0 ? std::min(wanted, cores) : cores;
    // Only so many recipes are in flight, so memory does not grow with their number.
    tbb::task_arena(threads).execute([&] {
        tbb::parallel_pipeline(static_cast<std::size_t>(threads) * 16,
                               tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, take) &
                                   tbb::make_filter<std::size_t, Print>(tbb::filter_mode::parallel, read) &
                                   tbb::make_filter<Print, void>(tbb::filter_mode::serial_in_order, write));
    });
}

}  // namespace blocksmith::workflow
