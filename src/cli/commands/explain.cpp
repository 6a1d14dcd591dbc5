#include "cli/call/changes.hpp"
#include "cli/call/resolving.hpp"
#include "cli/commands/commands.hpp"
#include "cli/terminal/output.hpp"
#include "schedule/explaining/explanation.hpp"
#include "schedule/workers/worker_pool.hpp"
#include "system/secrets.hpp"

#include <blocksmith/json.hpp>

#include <unistd.h>

#include <algorithm>

namespace blocksmith::cli {
namespace {

class Explainer {
public:
    explicit Explainer(const Invocation& invocation)
        : invocation_(invocation), resolver_(resolve_options(invocation)), host_(target_host(invocation)) {}

    ExitStatus run() {
        const Strings& operands = invocation_.operands;
        const bool is_single = operands.size() == 1 && !is_directory(operands.front());
        const Strings files = resolver_.finder().locate_all(operands);
        ExitStatus status = ExitStatus::done;
        const auto work = [&](schedule::Worker& worker, std::size_t index) -> schedule::Delivery {
            const std::string& file = files[index];
            schedule::Review review = explain(file, worker);
            if (!review.error) return [text = text_of(review.plan, is_single, index)] { print(text); };
            return [&, findings = std::move(review.findings), error = std::move(*review.error)] {
                tell(findings);
                if (is_single) throw Error(error);
                if (wants_json()) print_line(to_json(Dict{{"file", file}, {"error", error.render()}}));
                tell(error);
                status = std::max(status, error.status);
            };
        };
        schedule::share_among_workers(files.size(), worker_setup_of(invocation_), work);
        return status;
    }

private:
    bool wants_json() const { return invocation_.settings.flag("json"); }

    schedule::Review explain(const std::string& file, schedule::Worker& worker) const {
        resolve::Package package;
        if (auto error = catch_error([&] { package = *resolver_.kept(file, resolver_.options().hidden); }))
            return {.error = std::move(error)};
        resolver_.settle_modules(package);
        engine::Job job = job_for(package, invocation_, resolver_, host_);
        job.indirect = schedule::indirect_dependencies(package, resolver_);
        schedule::Review review = schedule::review(worker, "explain", job, relay);
        if (!review.error && !review.plan["modulefile"].truthy())
            review.error = Error::input("there is no plan, because of the errors above", {file});
        if (invocation_.options["why-not"].truthy()) {
            const Redactor redactor(invocation_.environment);
            review.plan.set("unmatched_rules", redactor.redact(package.edits["unmatched"].items()));
        }
        return review;
    }

    std::string text_of(const Value& plan, bool is_single, std::size_t index) const {
        if (!wants_json()) return (index > 0 ? "\n" : "") + painted_outline(schedule::explanation_text(plan));
        return is_single && isatty(STDOUT_FILENO) ? to_pretty_json(plan) : to_json(plan) + "\n";
    }

    const Invocation& invocation_;
    const resolve::Resolver resolver_;
    const host::Host host_;
};

ExitStatus run_explain(const Invocation& invocation) {
    return Explainer(invocation).run();
}

}  // namespace

CommandSpec explain_command() {
    return {"explain",
            "RECIPE-OR-FOLDER...",
            "Show every command, variable, exclusion and finding of a build, and why",
            "Nothing is built, and neither the sources nor the dependencies need to be there. What only a real build\n"
            "can find out is shown as a <placeholder>. With --json each recipe is one line.\n\n"
            "  blocksmith explain googletest-1.12.1.toml --host zen2",
            {{"why-not", nullptr, "Also list the rules that did not match, each with the condition that failed"}},
            run_with_changes<run_explain>,
            "Places,Dependencies,Trying,Hardware,Compilers,Tests,waive,from-pr,repo"};
}

}  // namespace blocksmith::cli
