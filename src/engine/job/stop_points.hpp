#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith::engine {

/// The steps after which a build can end, in their order.
inline const Strings& stop_points() {
    static const Strings names = {"fetch",   "extract",    "patch",    "prepare",  "configure",   "build", "test",
                                  "install", "extensions", "postiter", "postproc", "sanitycheck", "probes"};
    return names;
}

}  // namespace blocksmith::engine
