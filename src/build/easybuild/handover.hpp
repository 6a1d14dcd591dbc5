#pragma once

#include "build/steps/session.hpp"
#include "plugins/lacking.hpp"

// Which packages go to EasyBuild, and what a plan says about them.

namespace blocksmith::build {

bool easybuild_has_easyblock_for(const Resources& resources, const std::string& software);

/// Notes in the journal that a component or extension needs what we lack. Returns false, with an error finding, if
/// the unit is the business of a Python easyblock.
bool note_lack(Session& session, const std::string& label, const plugins::Wanted& wanted, const List& place);

/// The same for one that a generic easyblock builds, although EasyBuild has one for that software.
void note_stand_in(Session& session, const std::string& label, const std::string& software);
/// The names of both kinds in a plan of plan_package(), and of the package's own.
Strings missing_easyblocks(const Value& plan);

/// explain_package(), with `lacking`: [{easyblock, needed_by, why}]. With --fallback-to-easybuild, the plan of a
/// package that lacks any has `handed_over`, and EasyBuild's command in place of the steps.
Value plan_package(const Job& job, const Resources& resources, const Notify& notify);

}  // namespace blocksmith::build
