#pragma once

#include "settings/catalog.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith {

/// The words that a setting takes; none if it takes other text.
Strings choices_of(SettingKey key);
/// "a, b or c"
std::string alternatives_text(Strings words);

/// For a setting whose text has a form: what it must be, if `text` is not that. Otherwise empty.
std::string unmet_form(SettingKey key, std::string_view text);

}  // namespace blocksmith
