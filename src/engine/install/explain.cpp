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
    const Journal& journal = builder.session().journal;
    Dict plan{{"module", job.package.module},
              {"file", job.package.recipe.file},
              {"host", to_value(job.host)},
              {"easyblocks", builder.easyblocks()}};
    plan.append("steps", journal.steps());
    plan.update({{"decisions", journal.decisions()},
                 {"excluded_tests", builder.excluded_tests()},
                 {"not_run", to_value(journal.tests)["not_run"]},
                 {"findings", journal.findings()},
                 {"modulefile", builder.modulefile()}});
    if (failure) plan.set("error", to_value(*failure));
    return plan;
}

}  // namespace blocksmith::engine
