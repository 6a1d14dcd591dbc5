#pragma once

#include "build/job.hpp"
#include "settings/installation.hpp"
#include "system/process.hpp"

namespace blocksmith::schedule {

/// What every worker of a run is started with.
struct Workplace {
    Settings settings;
    Installation installation;
    Environment environment;
};

/// Gets a worker's events as they come: {event: "say" | "step" | "progress" | "finding", ...}, and "idle" in between.
using Listener = std::function<void(const Value& event)>;

/// The main process's end of a worker. The process starts with the first request, and again after a crash.
class Worker {
public:
    explicit Worker(const Workplace& workplace) : workplace_(workplace) {}

    /// {easyblocks, hooks}
    Value catalog(const Listener& listen);
    /// `kind` is explain, check or install. Throws the worker's error, or one that says where it crashed.
    Value request(const char* kind, const build::Job& job, const Listener& listen);

    /// The step that the worker was last in.
    const std::string& step() const { return step_; }
    /// Whether the last request ended the process.
    bool has_crashed() const { return !peer_; }

private:
    Value exchange(const Value& request, const Listener& listen);

    const Workplace& workplace_;
    std::optional<Peer> peer_;
    std::string step_;
    Value plugins_;  ///< the settings that said what the process loads
};

}  // namespace blocksmith::schedule
