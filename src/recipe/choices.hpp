#pragma once

#include "document/node.hpp"

namespace blocksmith::recipe {

/// Replaces each {none = true} with none, and each {by_arch = {...}} with its value for `arch`, or else for "*".
void resolve_choices(Document& document, std::string_view arch);

}  // namespace blocksmith::recipe
