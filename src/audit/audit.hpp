#pragma once

#include "audit/exemptions.hpp"
#include "recipe/python/machine.hpp"
#include "tree/inventory.hpp"

namespace blocksmith::audit {

struct Vulnerability {
    Package package;
    std::string purl;
    std::string advisory;
    Strings aliases;
    std::string summary;
    std::optional<std::string> fixed;
    std::optional<std::string> why;  ///< it is set aside
    BLOCKSMITH_FIELDS(flat(package), purl, advisory, aliases, summary, fixed, sparse(why))
};

enum class Cause { not_searched, unclear_version, no_advisories, no_ecosystem };
BLOCKSMITH_ENUM(Cause, not_searched, unclear_version, no_advisories, no_ecosystem)

/// Something that may be vulnerable without our knowing.
struct Unjudged {
    Cause cause = Cause::not_searched;
    std::optional<Package> package;
    std::string detail;
    BLOCKSMITH_FIELDS(cause, flat(package), sparse(detail))
};

struct AuditedInstall {
    std::string module;
    std::string path;
    std::size_t judged = 0;  ///< packages
    std::vector<Vulnerability> findings, set_aside;
    std::vector<Unjudged> not_judged;
    Strings loaded_by;  ///< directly or not; only if it has findings
    BLOCKSMITH_FIELDS(module, path, judged, findings, set_aside, not_judged, sparse(loaded_by))
};

struct Audit {
    std::vector<AuditedInstall> modules;
    std::map<std::string, Coverage> ecosystems;
    Strings unreadable;  ///< advisories
    Strings notes;
    BLOCKSMITH_FIELDS(modules, ecosystems, unreadable, notes)
};

struct Request {
    Strings operands;  ///< these modules and all that they load; none for the whole tree
    Strings advisories;
    std::vector<Exemption> exemptions;
    std::string today;
    recipe::ReadOptions read;
};

/// Changes nothing, and runs nothing. Throws input errors.
Audit audit_tree(const tree::Inventory& inventory, const Settings& settings, const Request& request);

}  // namespace blocksmith::audit
