#pragma once

#include "engine/job/job.hpp"
#include "settings/installation.hpp"
#include "system/process.hpp"

#include <mutex>

namespace blocksmith::schedule {

/// What every worker of a run is started with.
struct WorkerSetup {
    Settings settings;
    Installation installation;
    Environment environment;
};

/// Gets a worker's events as they come: {event: "say" | "step" | "progress" | "finding", ...}, and "idle" in between.
using Listener = std::function<void(const Value& event)>;

/// The main process's end of a worker. The process starts with the first request, and again after a crash.
class Worker {
public:
    /// With the `run_folder` of engine::RunLink, each of its "claim" events has to be answered.
    explicit Worker(const WorkerSetup& worker_setup, std::string run_folder = {})
        : worker_setup_(worker_setup), run_folder_(std::move(run_folder)) {}

    /// {easyblocks, hooks}
    Value catalog(const Listener& listen);
    /// `kind` is one of those in build/worker.hpp. Throws the worker's error, or one that says where it
    /// crashed.
    Value request(const char* kind, const engine::Job& job, const Listener& listen);
    /// To an event that asked. Unlike the rest, this may be called from any thread.
    void answer(const Value& value);
    /// Ends the process.
    void dismiss();

    /// The step that the worker was last in.
    const std::string& step() const { return step_; }
    /// Whether the last request ended the process.
    bool has_crashed() const { return !peer_; }

private:
    std::unique_ptr<Peer> take_peer();
    Value exchange(const Value& request, const Listener& listen);

    const WorkerSetup& worker_setup_;
    std::string run_folder_;
    std::mutex mutex_;  ///< held to change `peer_`, and by answer()
    std::unique_ptr<Peer> peer_;
    std::string step_;
    Value plugins_;  ///< the settings that said what the process loads
};

}  // namespace blocksmith::schedule
