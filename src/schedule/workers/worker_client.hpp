#pragma once

#include "engine/install/protocol.hpp"
#include "system/process.hpp"

#include <mutex>

namespace blocksmith::schedule {

/// What every worker of a run is started with.
struct WorkerSetup {
    Settings settings;
    Installation installation;
    Environment environment;
};

/// Gets a worker's events as they come, and Idle in between.
using Listener = engine::Notify;

/// The main process's end of a worker. The process starts with the first request, and again after a crash.
class Worker {
public:
    explicit Worker(const WorkerSetup& worker_setup) : worker_setup_(worker_setup) {}

    /// Throws the worker's error, or one that says where it crashed.
    template <class Kind>
    typename Kind::Reply ask(const Kind& request, const engine::Job& job, const Listener& listen) {
        return decode<typename Kind::Reply>(exchange(request, job, listen));
    }
    engine::LoadedPlugins plugins(const Listener& listen) {
        return ask(engine::request::Plugins(), {.settings = worker_setup_.settings}, listen);
    }
    /// Starts the process and has it load its plugins, without waiting. What goes wrong shows in the next request.
    void prepare(const Settings& settings);
    /// Answers a Claim. Unlike the rest, this may be called from any thread.
    void grant(const engine::Grant& grant);
    /// Ends the process.
    void dismiss() { take_peer(); }

    /// The step that the worker was last in.
    const std::string& step() const { return step_; }
    /// Whether the last request ended the process.
    bool has_crashed() const { return !peer_; }

private:
    std::unique_ptr<Peer> take_peer();
    void start_for(const Settings& settings);
    Value exchange(const engine::Request& request, const engine::Job& job, const Listener& listen);

    const WorkerSetup& worker_setup_;
    std::mutex mutex_;  ///< held to change `peer_`, and by grant()
    std::unique_ptr<Peer> peer_;
    std::string step_;
    bool is_preparing_ = false;     ///< the process's next answer is that to prepare()
    std::vector<Strings> plugins_;  ///< the settings that said what the process loads
};

}  // namespace blocksmith::schedule
