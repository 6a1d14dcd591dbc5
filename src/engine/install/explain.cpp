#include "engine/install/explain.hpp"

#include "engine/executors/recording_executor.hpp"
#include "engine/steps/builder.hpp"

namespace blocksmith::engine {

PackagePlan plan_from(const Job& job, const Transcript& transcript) {
    return {{.module = job.package.module,
             .file = job.package.recipe.file,
             .host = job.host,
             .steps = transcript.steps(),
             .decisions = transcript.decisions(),
             .not_run = transcript.tests.not_run},
            transcript.findings()};
}

PackagePlan explain_package(const Job& job, const Resources& resources, const Notify& notify) {
    RecordingExecutor executor(job, notify);
    Builder builder(job, resources, executor, resources.environment(), {}, select_steps(job));
    const std::optional<Error> failure = catch_error([&] {
        builder.run();
        if (builder.has_stopped()) builder.plan_module();
    });
    PackagePlan plan = plan_from(job, builder.session().transcript);
    plan.explanation.easyblocks = builder.easyblocks();
    plan.explanation.excluded_tests = builder.excluded_tests();
    plan.explanation.modulefile = builder.modulefile();
    plan.error = failure;
    return plan;
}

}  // namespace blocksmith::engine
