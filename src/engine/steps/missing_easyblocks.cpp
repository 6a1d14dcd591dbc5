#include "engine/steps/missing_easyblocks.hpp"

#include "plugins/easybuild_easyblocks.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

// The transcript carries a child's lack as a decision: the subject names the child, and the value the easyblock.
constexpr std::string_view lack_subject = "missing easyblock of ";
// The same where the bundle's generic easyblock builds the child instead.
constexpr std::string_view stand_in_subject = "EasyBuild's easyblock for ";

bool easybuild_has_easyblock_for(const Resources& resources, const std::string& software) {
    return contains(plugins::EasyBuildEasyblocks::of(resources.installation).software, software);
}

}  // namespace

std::string why_lacking(const plugins::Lack& lack) {
    return lack.python_file.empty() ? "no plugin provides it" : "it is written in Python, in " + lack.python_file;
}

std::vector<MissingEasyblock> lacks_of_children(const std::vector<PlanDecision>& decisions) {
    std::vector<MissingEasyblock> lacks;
    for (const PlanDecision& decision : decisions) {
        if (decision.subject.starts_with(lack_subject))
            lacks.push_back({decision.value.as_text(), decision.subject.substr(lack_subject.size()), decision.why});
    }
    return lacks;
}

Strings passed_over_easyblocks(const std::vector<PlanDecision>& decisions) {
    Strings names;
    for (const PlanDecision& decision : decisions) {
        if (decision.subject.starts_with(stand_in_subject)) names.push_back(decision.value.as_text());
    }
    return names;
}

bool note_lack(Session& session, const std::string& label, const plugins::Wanted& wanted, const List& place) {
    const plugins::Registry& registry = session.resources.registry;
    std::optional<plugins::Lack> lack = lack_of(wanted, registry.catalog, registry.python_easyblocks);
    // Without the fallback, the bundle's generic easyblock stands in for this one, if the site waives the error.
    const bool has_stand_in = !lack && wanted.easyblock.empty() && !wanted.version.empty() &&
                              session.settings[setting::fallback_to_easybuild] &&
                              easybuild_has_easyblock_for(session.resources, wanted.software);
    if (has_stand_in) lack = lack_of({"", wanted.software, wanted.version, ""}, registry.catalog, {});
    if (!lack) return true;
    session.transcript.decide(std::string(lack_subject) + label, lack->easyblock, why_lacking(*lack));
    if (lack->python_file.empty()) return true;
    session.transcript.report(Severity::error, "missing-easyblock",
                              label + ": only EasyBuild can run " + lack->easyblock + ", since " + why_lacking(*lack),
                              place);
    return false;
}

void refuse_stand_in(const Unit& unit) {
    const plugins::Block& block = unit.easyblock();
    if (!block.generic || recipe::core::easyblock(unit.parameters).truthy() || unit.version.empty()) return;
    if (!easybuild_has_easyblock_for(unit.session.resources, unit.name)) return;
    unit.session.transcript.decide(std::string(stand_in_subject) + unit.label(),
                                   plugins::easybuild_class_name(unit.name),
                                   "no plugin provides it, so it is not used");
    unit.session.transcript.report(
        Severity::error, "generic-easyblock",
        unit.label() + ": EasyBuild builds it with " + plugins::easybuild_class_name(unit.name) +
            ", which Blocksmith lacks; add --fallback-to-easybuild, or name its easyblock if " + block.name +
            " will do",
        unit.path);
}

}  // namespace blocksmith::engine
