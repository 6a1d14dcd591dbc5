#include <blocksmith/mpi.hpp>

namespace blocksmith {

Action& with_mpi_ranks(Context& context, Action& action, int ranks) {
    const Value facts = context.data("mpi.toml");
    for (const auto& [name, value] : facts["test_variables"].entries()) {
        if (context.variable(name).value_or("").empty()) action.env(name, value.as_text());
    }
    if (action.kind() != "run" && !context.setting("mpi-tests").truthy())
        action.with("not_run", "--disable-mpi-tests was given");
    return action.jobs(ranks);
}

}  // namespace blocksmith
