#pragma once

#include <blocksmith/context.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith::numerics {

/// Whether --optarch asks for code that runs on every processor of the architecture: GENERIC, or GCC:GENERIC;...
inline bool is_generic_build(Context& context) {
    const Value toolchain = context.toolchain();
    for (const std::string& item : split(context.setting("optarch").text_or(), ';')) {
        const Strings sides = split(item, ':');
        if (sides.empty() || trim(sides.back()) != "GENERIC") continue;
        const std::string_view compiler = trim(sides.front());
        if (sides.size() == 1 || toolchain["families"]["compiler"] == compiler || toolchain["name"] == compiler)
            return true;
    }
    return false;
}

/// "node1 (zen2)"
inline std::string describe_processor(const Value& host) {
    const std::string name = host["cpu"]["microarchitecture"].text_or();
    return host["name"].as_text() + " (" + (name.empty() ? host["cpu"]["arch"].as_text() : name) + ")";
}

}  // namespace blocksmith::numerics
