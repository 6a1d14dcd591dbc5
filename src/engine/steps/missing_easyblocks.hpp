#pragma once

#include "engine/steps/unit.hpp"
#include "plugins/missing_easyblock.hpp"

// What a plan says about the easyblocks that only EasyBuild has.

namespace blocksmith::engine {

/// Notes in the transcript that a component or extension needs what we lack. Returns false, with an error finding, if
/// the unit is the business of a Python easyblock.
bool note_lack(Session& session, const std::string& label, const plugins::Wanted& wanted, const List& place);

/// The same for one that a generic easyblock builds, although EasyBuild has one for that software: an error.
void refuse_stand_in(const Unit& unit);
/// What note_lack() has left among a plan's decisions.
std::vector<MissingEasyblock> lacks_of_children(const std::vector<PlanDecision>& decisions);
/// The easyblocks that refuse_stand_in() has named there.
Strings passed_over_easyblocks(const std::vector<PlanDecision>& decisions);
std::string why_lacking(const plugins::Lack& lack);

}  // namespace blocksmith::engine
