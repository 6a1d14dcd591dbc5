#pragma once

#include <blocksmith/value.hpp>

namespace blocksmith::numerics {

/// "node1 (zen2)"
inline std::string describe_processor(const Value& host) {
    const std::string name = host["cpu"]["microarchitecture"].text_or();
    return host["name"].as_text() + " (" + (name.empty() ? host["cpu"]["arch"].as_text() : name) + ")";
}

}  // namespace blocksmith::numerics
