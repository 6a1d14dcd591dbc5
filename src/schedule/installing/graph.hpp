#pragma once

#include "plan/plan.hpp"
#include "schedule/explaining/review.hpp"

namespace blocksmith::schedule {

/// A plan as a flow graph: it tells which packages have their turn. Its tasks prepare jobs and never wait for a
/// process.
class Graph {
public:
    struct Turn {
        std::size_t index = 0;  ///< of a node that is to be built
        std::string obstacle;   ///< why it cannot be
        engine::Job job;        ///< unless there is an obstacle
    };

    Graph(const plan::Plan& plan, const MakeJob& make_job);
    ~Graph();

    /// Those that need nothing built.
    std::vector<Turn> start();
    /// Those that waited only for this one. An `obstacle` is passed on to all that need it.
    std::vector<Turn> finish(std::size_t index, const std::string& obstacle);

private:
    struct Flow;
    std::unique_ptr<Flow> flow_;
};

}  // namespace blocksmith::schedule
