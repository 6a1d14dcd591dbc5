#include "cli/changes.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/resolving.hpp"
#include "schedule/explanation.hpp"
#include "system/secrets.hpp"

namespace blocksmith::cli {
namespace {

ExitStatus run(const Invocation& invocation) {
    if (invocation.operands.size() != 1) {
        Strings names;
        for (const std::string& file : invocation.operands) names.push_back(base_name(file));
        throw Error::input("explain takes one recipe, so name one of: " + join(names, ", "));
    }
    const resolve::Resolver resolver(resolve_options(invocation));
    resolve::Package package = resolver.resolve(resolver.finder().locate(invocation.operands.front()));
    resolver.settle_modules(package);
    build::Job job = job_for(package, invocation, resolver, target_host(invocation));
    job.indirect = schedule::indirect_dependencies(package, resolver);

    const schedule::Workplace workplace = workplace_of(invocation);
    schedule::Worker worker(workplace);
    schedule::Review review = schedule::review(worker, "explain", job, relay);
    if (review.error || !review.plan["modulefile"].truthy()) {
        tell(review.findings);
        throw review.error.value_or(Error::input("there is no plan, because of the errors above"));
    }
    if (invocation.options["why-not"].truthy()) {
        review.plan.set("unmatched_rules", Redactor(invocation.environment).redact(package.edits["unmatched"].items()));
    }
    if (invocation.settings.flag("json")) {
        print_json(review.plan);
    } else {
        print(schedule::explanation_text(review.plan));
    }
    return ExitStatus::done;
}

}  // namespace

CommandSpec explain_command() {
    return {"explain",
            "RECIPE",
            "Show every command, variable, exclusion and finding of a build, and why",
            "Nothing is built, and neither the sources nor the dependencies need to be there. What only a real build\n"
            "can find out is shown as a <placeholder>.\n\n"
            "  blocksmith explain googletest-1.12.1.toml --host zen2",
            {{"why-not", nullptr, "Also list the rules that did not match, each with the condition that failed"}},
            run_with_changes<run>};
}

}  // namespace blocksmith::cli
