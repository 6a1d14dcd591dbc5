#include "engine/job/share.hpp"

#include "system/signals.hpp"

namespace blocksmith::engine {

Share::Share(const Resources& resources, const Claim& claim) : resources_(resources), grant_{claim.most} {
    if (resources.run.folder.empty()) return;
    resources.run.tell(claim);
    grant_ = resources.run.await_grant();
    throw_if_interrupted();
}

Share::~Share() {
    if (!resources_.run.folder.empty()) catch_error([&] { resources_.run.tell(event::Release()); });
}

}  // namespace blocksmith::engine
