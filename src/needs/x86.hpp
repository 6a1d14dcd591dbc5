#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace blocksmith::needs {

/// Of a processor, as /proc/cpuinfo spells them.
using Features = std::set<std::string>;

/// What the instructions of one x86-64 function tell.
struct FunctionCode {
    std::uint32_t extensions = 0;  ///< for feature_names()
    bool has_avx = false;
    bool has_plain_sse = false;  ///< which a compiler no longer emits once it may use AVX
    bool has_cpuid = false;
};

/// Nothing unless all of it is instructions: hand-written assembly keeps tables among them.
std::optional<FunctionCode> decode_x86(std::string_view code);
Features feature_names(std::uint32_t extensions);

}  // namespace blocksmith::needs
