#pragma once

#include "engine/job/resources.hpp"
#include "system/signals.hpp"

namespace blocksmith::engine {

/// A part of the run's budget, held while this lives. Only one at a time.
class Share {
public:
    /// Waits until the claim is granted.
    Share(const Resources& resources, const Claim& claim) : run_(resources.run), grant_{claim.most} {
        if (run_.folder.empty()) return;
        run_.tell(claim);
        grant_ = run_.await_grant();
        throw_if_interrupted();
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
        if (!run_.folder.empty()) catch_error([&] { run_.tell(event::Release()); });
    }

    int tokens() const { return grant_.tokens; }
    /// The path for JobserverAccess, if the claim joins.
    const std::string& jobserver() const { return grant_.jobserver; }

private:
    const RunLink& run_;
    Grant grant_;
};

}  // namespace blocksmith::engine
