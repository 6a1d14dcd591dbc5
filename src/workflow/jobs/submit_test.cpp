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
        if (own.settings.has(setting::job_build_on) || own.settings[setting::job_test_parts] > 1)
            run.tell(
                "note: a pull request is built and tested in one job, whatever --job-build-on and --job-test-parts "
                "say");
        cluster::Work work = work_for(type, own);
        work.task.name = run.tested.front().repo + "#" + test.number;
        work.order.kind = test;
        // Who submits it, where its trees are kept and where a setting came from make no other test.
        const cluster::Order inputs{.kind = cluster::TestOrder{test.number, test.recipes, test.options},
                                    .node_type = type.name,
                                    .changes = run.tested,
                                    .rules = work.order.rules,
                                    .site_files = work.order.site_files,
                                    .settings = {.values = work.order.settings.values}};
        work.inputs = to_json(encode(inputs));
        return TypeWork{{{std::move(work)}}, {target_host(own)}};
    });
}

}  // namespace blocksmith::workflow
