#include "engine/install/kept_access.hpp"

#include "engine/install/replacement.hpp"
#include "engine/steps/step_selection.hpp"
#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "store/restrictions.hpp"
#include "system/files.hpp"

#include <fmt/core.h>

#include <grp.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace blocksmith::engine {
namespace {

constexpr const char* kept_access_origin = "old install";

struct OldInstall {
    std::string folder;
    store::FileStatus status{};
    store::FileStatus parent{};  ///< of the new install
    std::string module_file;
    bool module_checks_group = false;

    bool admits_others() const { return (status.st_mode & S_IXOTH) != 0; }
    /// Whether a new folder would get its group unasked.
    bool has_usual_group() const {
        return status.st_gid == ((parent.st_mode & S_ISGID) != 0 ? parent.st_gid : getegid());
    }
    bool is_for_its_group() const {
        return !admits_others() && (status.st_mode & S_IXGRP) != 0 && (module_checks_group || !has_usual_group());
    }
};

std::optional<OldInstall> old_install_of(const Job& job) {
    const store::Place place = store::place_of(job.settings, job.package.install_subdir, job.package.module);
    OldInstall old{is_directory(place.install_dir) ? place.install_dir : install_elsewhere(job)};
    if (stat(old.folder.c_str(), &old.status) != 0) return std::nullopt;
    for (std::string above = parent_path(place.install_dir); stat(above.c_str(), &old.parent) != 0 && above != "/";)
        above = parent_path(above);
    for (const std::string& file : store::module_files(place)) {
        const std::optional<std::string> text = try_read_file(file);
        if (!text) continue;
        old.module_file = file;
        old.module_checks_group = contains(*text, "userInGroup(");
    }
    return old;
}

// An empty --group is a request too: to open the install.
bool names_group(const Job& job) {
    return recipe::core::group(job.package.recipe.parameters).truthy() || !job.settings.is_default(setting::group);
}

bool keeps_group(const Job& job, const OldInstall& old) {
    return !names_group(job) && old.is_for_its_group() && (old.module_checks_group || !builds_nothing(job));
}

/// Empty if it has none.
std::string group_name(gid_t id) {
    const group* found = getgrgid(id);
    return found ? found->gr_name : "";
}

bool can_join(gid_t id) {
    return (geteuid() == 0 || getegid() == id) && !group_name(id).empty();
}

// A umask in the site's settings can close an install further. Only one on the command line opens it.
void keep_umask(Settings& settings, const OldInstall& old) {
    if (asks_for_modes(settings)) return;
    const mode_t set =
        settings.has(setting::umask) ? static_cast<mode_t>(std::stoul(settings[setting::umask], nullptr, 8)) : 0;
    const mode_t usual = settings.has(setting::umask) ? set : store::current_umask();
    // With a group, the folder is closed whatever the umask was, and others still see the module.
    const bool goes_by_module = old.is_for_its_group() && !old.module_file.empty();
    const bool admits_others =
        goes_by_module ? (store::status_of(old.module_file).st_mode & S_IROTH) != 0 : old.admits_others();
    mode_t mask = set | (usual & ((old.status.st_mode & S_IWGRP) != 0 ? S_IWOTH : S_IWGRP | S_IWOTH));
    if (!admits_others) mask |= S_IRWXO;
    if ((old.status.st_mode & S_IXGRP) == 0) mask |= S_IRWXG;
    if (mask != usual) settings.assign(setting::umask, fmt::format("{:03o}", mask), kept_access_origin);
}

/// The users and groups that an ACL names.
std::set<std::pair<unsigned, unsigned>> named_in_acl(const std::string& path, const char* attribute) {
    std::vector<char> bytes(XATTR_SIZE_MAX);
    bytes.resize(std::max<ssize_t>(getxattr(path.c_str(), attribute, bytes.data(), bytes.size()), 0));
    std::set<std::pair<unsigned, unsigned>> named;
    posix_acl_xattr_entry entry{};
    for (std::size_t at = sizeof(posix_acl_xattr_header); at + sizeof entry <= bytes.size(); at += sizeof entry) {
        std::memcpy(&entry, &bytes[at], sizeof entry);
        if (const unsigned tag = le16toh(entry.e_tag); tag == ACL_USER || tag == ACL_GROUP)
            named.emplace(tag, entry.e_id);
    }
    return named;
}

bool inherits_its_acl(const OldInstall& old) {
    return std::ranges::includes(named_in_acl(parent_path(old.folder), "system.posix_acl_default"),
                                 named_in_acl(old.folder, "system.posix_acl_access"));
}

/// A part of the install that is open only to a group of its own, or through an ACL; empty if there is none.
std::string selective_part(const std::string& install_dir) {
    const auto first_in = [&](const store::Additions& additions) {
        for (const store::Restriction& each : store::restrictions_in(install_dir, additions)) {
            const auto holds_it = [&](const std::string& added) { return is_within(each.path, added); };
            if (each.is_selective && std::ranges::none_of(additions.added, holds_it))
                return join_path(install_dir, each.path);
        }
        return std::string();
    };
    // Finding the additions may mean reading files.
    return first_in({}).empty() ? "" : first_in(store::additions_in(install_dir));
}

}  // namespace

bool asks_for_modes(const Settings& settings) {
    return settings.origin(setting::umask) == "command line";
}

Job with_kept_access(Job job) {
    const std::optional<OldInstall> old = old_install_of(job);
    if (!old) return job;
    Settings& settings = job.settings;
    if (keeps_group(job, *old) && can_join(old->status.st_gid))
        settings.assign(setting::group, group_name(old->status.st_gid), kept_access_origin);
    keep_umask(settings, *old);
    const mode_t mode = old->status.st_mode;
    // A folder also inherits the set-gid bit; the setting puts it on the module's folder too.
    const mode_t shared_bits = mode & store::status_of(parent_path(old->module_file)).st_mode;
    for (const auto& [key, was_set] :
         {std::pair{setting::group_writable_installdir, (mode & S_IWGRP) != 0},
          {setting::read_only_installdir, (mode & S_IWUSR) == 0},
          {setting::sticky_bit, (mode & S_ISVTX) != 0},
          {setting::set_gid_bit, !old->module_file.empty() && (shared_bits & S_ISGID) != 0}}) {
        if (was_set && settings.is_default(key)) settings.assign(key, "true", kept_access_origin);
    }
    return job;
}

Strings kept_access_options(const Settings& settings) {
    Strings options;
    for (const SettingSpec& spec : setting_specs()) {
        if (settings.origin(spec) != kept_access_origin) continue;
        const Value& value = settings.value(spec);
        options.push_back("--" + spec.name + (value.is_text() ? "=" + value.as_text() : ""));
    }
    return options;
}

std::string obstacle_to_kept_access(const Job& job) {
    const std::optional<OldInstall> old = old_install_of(job);
    if (!old) return {};
    const bool builds = !builds_nothing(job);
    const bool loses_writers = builds && !names_group(job) && job.settings[setting::group_writable_installdir] &&
                               (old->status.st_mode & S_IWGRP) != 0 && !old->has_usual_group();
    if (keeps_group(job, *old) || loses_writers) {
        const std::string name = group_name(old->status.st_gid);
        const std::string group = name.empty() ? std::to_string(old->status.st_gid) : name;
        return old->folder + " belongs to the group " + group +
               ", and a rebuild would give it to another; run newgrp " + shell_quote(group) +
               " first, or choose with --group";
    }
    if (builds && !inherits_its_acl(*old)) {
        return old->folder + " has an ACL that a rebuild would lose; make it the default ACL of " +
               parent_path(old->folder);
    }
    std::string part;
    // What cannot be read cannot be removed either, which has its own error.
    if (builds && !asks_for_modes(job.settings)) catch_error([&] { part = selective_part(old->folder); });
    if (part.empty()) return {};
    return part +
           " is open only to a group or ACL of its own, which a rebuild cannot give it; waive this, and set it again "
           "afterwards";
}

}  // namespace blocksmith::engine
