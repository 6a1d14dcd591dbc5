#include "workflow/jobs/submitting.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::workflow {

ExitStatus submit_test(const Invocation& given, const Revisions& revisions, cluster::TestOptions options) {
    Invocation run = given;
    run.tested = revisions.head().tested;
    if (options.scratch) options.scratch = absolute_path(*options.scratch);
    const cluster::TestOrder test{std::to_string(run.tested.front().pr), revisions.files_for(given.operands), options,
                                  revisions.all()};

    return submit_jobs(run, [&](const cluster::NodeType& type) {
        const Invocation own = on_type(type, run);
        cluster::Work work = work_for(type, own);
        work.task.name = run.tested.front().repo + "#" + test.number;
        work.order.kind = test;
        // Where a setting came from makes no other test.
        cluster::Order inputs = work.order;
        inputs.settings.others = {};
        work.inputs = to_json(encode(inputs));
        return TypeWork{{{std::move(work)}}, {target_host(own)}};
    });
}

}  // namespace blocksmith::workflow
