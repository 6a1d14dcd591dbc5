#pragma once

#include "system/environment.hpp"

#include <blocksmith/text.hpp>

#include <map>

// The .modulerc.lua and .modulerc files, which give modules further names.

namespace blocksmith::lmod {

/// What the file makes `module` stand for, or nothing. As in Lmod, the last entry counts.
std::string alias_target(const std::string& rc_file, const std::string& module);

/// Each name that the file gives, and what it stands for.
std::map<std::string, std::string> aliases_of(const std::string& rc_file);

/// The same for the files outside the module trees: $MODULERCFILE or Lmod's own, and the user's.
std::map<std::string, std::string> site_aliases(const Environment& environment);

/// The Lua that makes `module` another version of `target`, with its line break.
std::string alias_statement(const std::string& module, const std::string& target);

/// The file of this folder that Lmod reads, or else the .modulerc.lua that is yet to be written.
std::string modulerc_in(const std::string& folder);

/// Replaces what the file says about `module`, in one rename, and keeps all else. An empty `target` only removes it.
/// The caller keeps other writers away.
void set_alias(const std::string& rc_file, const std::string& module, const std::string& target);

}  // namespace blocksmith::lmod
