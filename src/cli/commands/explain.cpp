#include "cli/commands/commands.hpp"
#include "schedule/explaining/explanation.hpp"
#include "schedule/workers/worker_pool.hpp"
#include "workflow/recipes/explaining.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

#include <unistd.h>

#include <algorithm>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec why_not{"why-not", nullptr,
                             "Also list the rules that did not match, each with the condition that failed"};
}  // namespace option
namespace {

ExitStatus run_explain(const Invocation& given, const Options& options) {
    const workflow::Explainer explainer(with_revisions_and_tries(given), options.has(option::why_not));
    const Strings& operands = explainer.invocation().operands;
    const bool is_single = operands.size() == 1 && !is_directory(operands.front());
    const bool as_json = given.settings[setting::json];
    const bool as_lines = as_json && !(is_single && isatty(STDOUT_FILENO));
    const auto text_of = [&](const schedule::Review& review, std::size_t index) {
        if (!as_json) return (index > 0 ? "\n" : "") + painted_outline(schedule::explanation_text(review.plan));
        return as_lines ? json_line(review) : to_pretty_json(encode(review.plan));
    };
    const Strings files = explainer.recipe_files();
    ExitStatus status = ExitStatus::done;
    const auto work = [&](schedule::Worker& worker, std::size_t index) -> schedule::Delivery {
        const std::string& file = files[index];
        schedule::Review review =
            explainer.explain(file, worker, as_lines ? schedule::Purpose::print_json : schedule::Purpose::explain);
        if (!review.error) return [text = text_of(review, index)] { print(text); };
        return [&, findings = std::move(review.plan.findings), error = std::move(*review.error)] {
            given.tell(findings);
            if (is_single) throw Error(error);
            if (as_json) print_line(to_json(Dict{{"file", file}, {"error", error.render()}}));
            tell(error.render());
            status = std::max(status, error.status);
        };
    };
    schedule::share_among_workers(files.size(), worker_setup_of(explainer.invocation()), work);
    return status;
}

}  // namespace

const CommandSpec explain_command{
    "explain",
    "RECIPE-OR-DIR...",
    "Show every command, variable, exclusion and finding of a build, and why",
    "Nothing is built, and neither the sources nor the dependencies need to be there. What only a real build\n"
    "can find out is shown as a <placeholder>. With --json each recipe is one line.\n\n"
    "  blocksmith explain googletest-1.12.1.toml --host zen2",
    {option::why_not},
    with_dry_hooks<run_explain>,
    "Paths,Dependencies,Trying other versions,Hardware,Compilers,Tests,waive,from-pr,repo"};

}  // namespace blocksmith::cli
