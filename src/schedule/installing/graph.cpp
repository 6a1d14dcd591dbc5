#include "schedule/installing/graph.hpp"

#include <oneapi/tbb/flow_graph.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

namespace blocksmith::schedule {

namespace flow = tbb::flow;

struct Graph::Flow {
    const plan::Plan& plan;
    const MakeJob& make_job;
    Strings obstacles;
    flow::graph graph;
    // A node's gate opens once all that it needs have passed their exits. A build happens between the two.
    std::deque<flow::continue_node<flow::continue_msg>> gates;
    std::deque<flow::broadcast_node<flow::continue_msg>> exits;
    std::mutex mutex;
    std::vector<Turn> turns;

    void pass_gate(std::size_t index) {
        const plan::Node& node = plan.nodes[index];
        for (const std::size_t needed : node.needs) {
            if (obstacles[index].empty()) obstacles[index] = obstacles[needed];
        }
        const bool is_built = node.build && obstacles[index].empty();
        if (node.build) {
            Turn turn{index, obstacles[index], is_built ? make_job(*node.package) : engine::Job()};
            const std::lock_guard lock(mutex);
            turns.push_back(std::move(turn));
        }
        if (!is_built) exits[index].try_put({});
    }

    std::vector<Turn> take_turns() {
        graph.wait_for_all();
        std::ranges::sort(turns, {}, &Turn::index);
        return std::exchange(turns, {});
    }
};

Graph::Graph(const plan::Plan& plan, const MakeJob& make_job)
    : flow_(new Flow{plan, make_job, Strings(plan.nodes.size())}) {
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        flow_->gates.emplace_back(flow_->graph, [this, index](flow::continue_msg) { flow_->pass_gate(index); });
        flow_->exits.emplace_back(flow_->graph);
        for (const std::size_t needed : plan.nodes[index].needs)
            flow::make_edge(flow_->exits[needed], flow_->gates[index]);
    }
}

Graph::~Graph() = default;

std::vector<Graph::Turn> Graph::start() {
    for (std::size_t index = 0; index < flow_->gates.size(); ++index) {
        if (flow_->plan.nodes[index].needs.empty()) flow_->gates[index].try_put({});
    }
    return flow_->take_turns();
}

std::vector<Graph::Turn> Graph::finish(std::size_t index, const std::string& obstacle) {
    flow_->obstacles[index] = obstacle;
    flow_->exits[index].try_put({});
    return flow_->take_turns();
}

}  // namespace blocksmith::schedule
