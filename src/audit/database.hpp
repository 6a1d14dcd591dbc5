#pragma once

#include "audit/osv.hpp"

namespace blocksmith::audit {

/// An ecosystem, and a canonical name in it.
using PackageName = std::pair<Ecosystem, std::string>;
inline PackageName name_of(const Package& package) {
    return {package.ecosystem, contents::canonical_name(package.ecosystem, package.name)};
}

/// What one advisory says about one package.
struct Notice {
    std::string id;
    Strings aliases;
    std::string summary;
    std::vector<AffectedVersions> versions;
};

/// How much there is to judge an ecosystem by.
struct Coverage {
    std::size_t advisories = 0;
    std::string newest;  ///< the day of the last change
    BLOCKSMITH_FIELDS(advisories, newest)
};

/// An offline copy of OSV.
struct Database {
    std::map<PackageName, std::vector<Notice>> notices;  ///< sorted by id
    std::map<Ecosystem, Coverage> coverage;
    Strings other_files;      ///< JSON and YAML that is no advisory
    Strings of_no_ecosystem;  ///< advisories that name no ecosystem, and no package URL of one that we know
    Strings unreadable;       ///< each with its place and cause
};

/// Each path is a directory, a zip file or one advisory, in JSON or YAML. Only what concerns `wanted` is kept. Of two
/// advisories with one id the newer counts, and withdrawn ones do not. Throws an input error if a path has none.
Database read_database(const Strings& paths, const std::set<PackageName>& wanted);

}  // namespace blocksmith::audit
