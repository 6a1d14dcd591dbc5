#include "engine/steps/missing_easyblocks.hpp"

#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

// The journal carries a child's lack as a decision: the subject names the child, and the value the easyblock.
constexpr std::string_view lack_subject = "missing easyblock of ";
// The same where the bundle's generic easyblock builds the child instead.
constexpr std::string_view stand_in_subject = "EasyBuild's easyblock for ";

}  // namespace

std::string why_lacking(const plugins::Lack& lack) {
    return lack.python_file.empty() ? "no plugin provides it" : "it is written in Python, in " + lack.python_file;
}

List lacks_of_children(const Value& plan) {
    List lacks;
    for (const Value& decision : plan["decisions"].items()) {
        const std::string& subject = decision["subject"].as_text();
        if (!subject.starts_with(lack_subject)) continue;
        lacks.emplace_back(Dict{{"easyblock", decision["value"]},
                                {"needed_by", subject.substr(lack_subject.size())},
                                {"why", decision["why"]}});
    }
    return lacks;
}

bool easybuild_has_easyblock_for(const Resources& resources, const std::string& software) {
    const List& names = resources.data("easybuild_easyblocks.toml")["software"].items();
    return std::find(names.begin(), names.end(), Value(software)) != names.end();
}

void note_stand_in(Session& session, const std::string& label, const std::string& software) {
    session.journal.decide(std::string(stand_in_subject) + label, plugins::easybuild_class_name(software),
                           "no plugin provides it, so it is not used", "", "engine");
}

Strings missing_easyblocks(const Value& plan) {
    Strings names;
    for (const Value& lack : plan["lacking"].items()) names.push_back(lack["easyblock"].as_text());
    for (const Value& decision : plan["decisions"].items()) {
        if (decision["subject"].as_text().starts_with(stand_in_subject)) names.push_back(decision["value"].as_text());
    }
    return names;
}

bool note_lack(Session& session, const std::string& label, const plugins::Wanted& wanted, const List& place) {
    const plugins::Registry& registry = session.resources.registry();
    std::optional<plugins::Lack> lack = lack_of(wanted, registry.catalog, registry.python_easyblocks);
    // Without the fallback, the bundle's generic easyblock stands in for this one, if the site waives the error.
    const bool has_stand_in = !lack && wanted.easyblock.empty() && !wanted.version.empty() &&
                              session.job.settings.flag("fallback-to-easybuild") &&
                              easybuild_has_easyblock_for(session.resources, wanted.software);
    if (has_stand_in) lack = lack_of({"", wanted.software, wanted.version, ""}, registry.catalog, {});
    if (!lack) return true;
    session.journal.decide(std::string(lack_subject) + label, lack->easyblock, why_lacking(*lack), "", "engine");
    if (lack->python_file.empty()) return true;
    session.journal.report(Severity::error, "missing-easyblock",
                           label + ": only EasyBuild can run " + lack->easyblock + ", since " + why_lacking(*lack),
                           place);
    return false;
}

}  // namespace blocksmith::engine
