#include "engine/job/share.hpp"

#include "system/signals.hpp"

namespace blocksmith::engine {

Value to_value(const Claim& claim) {
    return Dict{{"least", claim.least},
                {"most", claim.most},
                {"more", static_cast<int>(claim.more)},
                {"joins", static_cast<int>(claim.joins)},
                {"memory_per_job_mib", claim.memory_per_job_mib},
                {"gpus", claim.gpus}};
}

Claim claim_from_value(const Value& value) {
    return {static_cast<int>(value["least"].as_integer()),
            static_cast<int>(value["most"].as_integer()),
            static_cast<Claim::More>(value["more"].as_integer()),
            static_cast<Claim::Joins>(value["joins"].as_integer()),
            value["memory_per_job_mib"].as_integer(),
            value["gpus"].truthy()};
}

Share::Share(const Resources& resources, const Claim& claim) : resources_(resources) {
    grant_ = Dict{{"tokens", claim.most}};
    if (resources.run.folder.empty()) return;
    resources.run.tell(Dict{{"event", "claim"}, {"claim", to_value(claim)}});
    grant_ = resources.run.await_answer();
    throw_if_interrupted();
}

Share::~Share() {
    if (!resources_.run.folder.empty()) catch_error([&] { resources_.run.tell(Dict{{"event", "release"}}); });
}

}  // namespace blocksmith::engine
