#pragma once

#include "store/record.hpp"

#include <map>

// What EasyBuild leaves in an install, and the record that such an install gets later.

namespace blocksmith::store {

/// Holds its logs, its easyconfig and its patches.
inline std::string easybuild_dir(const Place& place) {
    return join_path(place.install_dir, "easybuild");
}

/// The names of its logs and test reports, oldest first. Each run that changes the install leaves new ones.
Strings easybuild_runs(const Place& place);
/// Whether EasyBuild has finished a build there: it has left a log or an easyconfig.
bool is_easybuilds(const Place& place);
/// The easyconfig that EasyBuild was given; empty if there is none.
std::string kept_easyconfig(const Place& place);
/// The same as EasyBuild wrote it out, after the site's parse_hook.
std::string dumped_easyconfig(const Place& place);
/// When the first of its runs ended, as records have it.
std::string time_of_easybuild(const Place& place);

/// Nothing for a record of our own build, or a damaged one.
std::optional<Record::Adoption> recorded_adoption(const Place& place);
/// Whether EasyBuild has run on an adopted install since, as with --skip. Its rebuild removes the record.
bool is_outdated(const Place& place, const std::optional<Record::Adoption>& adopted);
/// Whether the record's parameters tell what the install holds now.
bool knows_recipe(const Place& place, const Record& record);
/// The files that the manifest of an adopted install lists, but that the site had put there.
Strings site_files(const Place& place);

/// Throws unless this user can give the install a record.
void require_adoptable(const Place& place);
/// As write_record(), with further `files` of its directory. The record appears in one rename, also in a read-only
/// install, and has the owner and the access of what EasyBuild left. The caller holds the place's lock.
Record write_adopted_record(const Place& place, Record record, const std::map<std::string, std::string>& files);
/// Removes what a killed write_adopted_record() has left.
void discard_draft_record(const Place& place);

}  // namespace blocksmith::store
