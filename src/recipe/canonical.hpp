#pragma once

#include "document/node.hpp"
#include "system/finding.hpp"

// The three passes, in their order, that turn a document into canonical parameters.

namespace blocksmith::recipe {

/// Replaces each {none = true} with none, and each {by_arch = {...}} with its value for `arch`, or else for "*".
void resolve_choices(Document& document, std::string_view arch);

enum class Format { toml, easyconfig };

/// Gives each parameter its classic name and its one spelling, in which a tuple means no more than a list. What has no
/// such spelling is left for check_shapes to refuse. An easyconfig is also allowed the loose types that EasyBuild
/// allows.
void respell(Document& document, Format format, Findings& findings);

/// Throws an input error, with the place, for the first core parameter of a respelled document that has the wrong type
/// or structure. The views rely on what this checks.
void check_shapes(const Document& document);

/// Whether this names a kind of checksum, such as "sha256" or "size".
bool is_checksum_algorithm(std::string_view name);

}  // namespace blocksmith::recipe
