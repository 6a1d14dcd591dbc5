#pragma once

#include "engine/job/resources.hpp"

namespace blocksmith::engine {

/// A part of the run's budget, held while this lives. Only one at a time.
class Share {
public:
    /// Waits until the claim is granted.
    Share(const Resources& resources, const Claim& claim);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    int tokens() const { return grant_.tokens; }
    /// The path for JobserverAccess, if the claim joins.
    const std::string& jobserver() const { return grant_.jobserver; }

private:
    const Resources& resources_;
    Grant grant_;
};

}  // namespace blocksmith::engine
