#pragma once

#include "document/node.hpp"
#include "system/finding.hpp"

namespace blocksmith::recipe {

enum class Format { toml, easyconfig };

/// Gives each parameter its classic name and its one spelling, in which a tuple means no more than a list. What has no
/// such spelling is left for check_shapes to refuse. An easyconfig is also allowed the loose types that EasyBuild
/// allows.
void respell(Document& document, Format format, Findings& findings);

/// Whether this names a kind of checksum, such as "sha256" or "size".
bool is_checksum_algorithm(std::string_view name);

}  // namespace blocksmith::recipe
