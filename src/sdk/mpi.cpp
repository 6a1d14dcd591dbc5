#include <blocksmith/mpi.hpp>

namespace blocksmith {
namespace {

struct MpiTestFacts {
    VariableTable test_variables;
    BLOCKSMITH_FIELDS(required(test_variables))
};

}  // namespace

Action& with_mpi_ranks(Context& context, Action& action, int ranks) {
    const auto facts = context.data<MpiTestFacts>("mpi.toml");
    for (const auto& [name, value] : facts.test_variables) {
        if (context.variable(name).value_or("").empty()) action.env(name, value);
    }
    if (!action.is(ActionKind::run) && !context.setting("mpi-tests").truthy())
        action.not_run("--disable-mpi-tests was given");
    return action.jobs(ranks);
}

}  // namespace blocksmith
