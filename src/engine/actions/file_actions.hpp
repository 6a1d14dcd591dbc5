#pragma once

#include "engine/actions/action.hpp"
#include "system/environment.hpp"
#include "system/finding.hpp"

namespace blocksmith::engine {

template <class Kind>
concept FileAction = OneOf<Kind, action::Copy, action::Move, action::Remove, action::MakeDirectory,
                           action::MakeExecutable, action::ChangeDirectory, action::Symlink, action::Write,
                           action::Edit, action::FixShebang, action::WrapCompilers>;

/// Throws Error if it fails, or if it is no FileAction.
void perform_file_action(const Action& action);

/// For expect_file, expect_directory and expect_no_secrets: nothing if it holds, or else what is wrong.
std::string unmet_expectation(const Action& action, const std::string& install_dir);

/// For expect_libraries, with the module loaded. With `whole_install`, files outside its `folders` count too.
Findings check_linking(const action::ExpectLibraries& demands, const std::string& install_dir,
                       const Environment& environment, bool whole_install);

}  // namespace blocksmith::engine
