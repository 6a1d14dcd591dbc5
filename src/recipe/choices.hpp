#pragma once

#include "document/node.hpp"

namespace blocksmith::recipe {

/// "aarch64" for EasyBuild's "AArch64", and so on; any other name as it is.
std::string_view machine_name(std::string_view arch);

/// Replaces each {none = true} with none, and each {by_arch = {...}} with its value for `arch`, or else for "*".
void resolve_choices(Document& document, std::string_view arch);

}  // namespace blocksmith::recipe
