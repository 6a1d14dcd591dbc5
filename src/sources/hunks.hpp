#pragma once

#include <optional>
#include <string_view>

namespace blocksmith::sources {

/// The number of the first line that adds or removes something after the end of a unified hunk, as its header counts.
/// `patch` takes such lines for comments.
std::optional<std::size_t> first_line_beyond_hunk(std::string_view patch);

}  // namespace blocksmith::sources
