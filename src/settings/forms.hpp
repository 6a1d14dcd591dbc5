#pragma once

#include <string_view>

namespace blocksmith {

/// For a setting whose text has a form: what it must be, if `text` is not that. Otherwise null.
const char* unmet_form(std::string_view name, std::string_view text);

}  // namespace blocksmith
