#include "cli/call/resolving.hpp"
#include "cli/jobs/submitting.hpp"
#include "cluster/revisions.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::cli {

ExitStatus submit_test(const Invocation& given, const Changes& changes) {
    Invocation run = given;
    run.changes = changes.head().changes;
    List revisions;
    for (const forge::Revision& revision : changes.revisions()) revisions.push_back(cluster::to_value(revision));
    Strings operands{given.operands.front()};
    for (std::string& file : changes.files_for({given.operands.begin() + 1, given.operands.end()}))
        operands.push_back(std::move(file));
    Dict options = given.options;
    if (options.contains("scratch")) options.set("scratch", absolute_path(options["scratch"].as_text()));

    return submit_jobs(run, [&](const cluster::NodeType& type) {
        const Invocation call = on_type(type, run);
        cluster::Work work = work_for(type, call, "test-pr");
        work.task.name = run.changes.front()["repo"].as_text() + "#" + operands.front();
        work.inputs = to_json(List{type.name, run.changes, operands, options, work.order["settings"]["values"],
                                   work.order["rules"], work.order["site_files"]});
        work.order.update({{"operands", operands}, {"options", options}, {"revisions", revisions}});
        return TypeWork{{{std::move(work)}}, to_value(target_host(call))};
    });
}

}  // namespace blocksmith::cli
