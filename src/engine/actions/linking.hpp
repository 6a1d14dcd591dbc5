#pragma once

#include "engine/actions/kinds.hpp"
#include "system/environment.hpp"
#include "system/finding.hpp"

namespace blocksmith::engine {

/// `environment` has the module loaded. With `whole_install`, files outside its `folders` are looked at too.
Findings check_linking(const action::ExpectLibraries& demands, const std::string& install_dir,
                       const Environment& environment, bool whole_install);

}  // namespace blocksmith::engine
