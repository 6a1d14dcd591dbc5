#include "engine/install/explain.hpp"

#include "engine/executors/recording_executor.hpp"
#include "engine/steps/builder.hpp"

namespace blocksmith::engine {

Value explain_package(const Job& job, const Resources& resources, const Notify& notify) {
    RecordingExecutor executor(job, notify);
    Builder builder(job, resources, executor, resources.environment(), {}, select_steps(job));
    const std::optional<Error> failure = catch_error([&] {
        builder.run();
        if (builder.has_stopped()) builder.plan_module();
    });
    const Transcript& transcript = builder.session().transcript;
    Dict plan{{"module", job.package.module},
              {"file", job.package.recipe.file},
              {"host", to_value(job.host)},
              {"easyblocks", encode(builder.easyblocks())}};
    plan.append("steps", encode(transcript.steps()));
    plan.update({{"decisions", encode(transcript.decisions())},
                 {"excluded_tests", encode(builder.excluded_tests())},
                 {"not_run", encode(transcript.tests.not_run)},
                 {"findings", encode(transcript.findings())},
                 {"modulefile", builder.modulefile()}});
    if (failure) plan.set("error", to_value(*failure));
    return plan;
}

}  // namespace blocksmith::engine
