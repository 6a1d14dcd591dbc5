#pragma once

#include "settings/installation.hpp"

#include <blocksmith/value.hpp>

namespace blocksmith::cli {

/// The file `name` of configs/templates, with each @KEY@ of `texts` replaced. What is put in is not looked at again,
/// so the caller only has to quote it for the file's language.
std::string filled_template(const Installation& installation, const std::string& name, const Dict& texts);

}  // namespace blocksmith::cli
