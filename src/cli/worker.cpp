#include "build/worker.hpp"
#include "cli/commands.hpp"

namespace blocksmith::cli {

// Without a summary it is not listed: only Blocksmith itself starts one.
CommandSpec worker_command() {
    return {"worker", "", "", "", {}, [](const Invocation& invocation) {
                build::serve(invocation.installation, invocation.environment);
                return ExitStatus::done;
            }};
}

}  // namespace blocksmith::cli
