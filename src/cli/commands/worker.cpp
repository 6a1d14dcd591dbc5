#include "cli/commands/commands.hpp"
#include "engine/install/protocol.hpp"

namespace blocksmith::cli {
namespace {

ExitStatus run_worker(const Invocation& invocation, const Options&) {
    engine::serve(invocation.installation, invocation.environment);
    return ExitStatus::done;
}

}  // namespace

// A worker gets its settings from its parent.
const CommandSpec worker_command{"worker", "", "", "", {}, run_worker, "", {}, Setup::nothing};

}  // namespace blocksmith::cli
