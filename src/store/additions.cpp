#include "store/additions.hpp"

#include "store/adoption.hpp"
#include "store/manifest.hpp"
#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "store/writable.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <blocksmith/json.hpp>

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <set>

namespace blocksmith::store {
namespace {

using Time = std::chrono::nanoseconds;

/// Modes are set after the log is written, and that counts as a change of each file.
constexpr std::chrono::minutes time_to_set_modes{10};

/// In an install of EasyBuild's, the files that were carried into it. They are older than its log.
constexpr const char* carried_list = "easybuild/kept-files.json";

Time time_of(const timespec& time) {
    return std::chrono::seconds(time.tv_sec) + Time(time.tv_nsec);
}

bool is_real_folder(const std::string& path) {
    return S_ISDIR(own_status_of(path).st_mode);
}

bool is_edited(const std::string& path, const ManifestEntry& entry, const ManifestEntry& noted, Time installed) {
    if (!entry.looks_like(noted)) return true;
    if (entry.type != FileType::file || time_of(own_status_of(path).st_ctim) < installed) return false;
    std::string digest;
    catch_error([&] { digest = digest_of_file(path); });
    return noted.sha256 != digest;
}

Additions by_manifest(const Place& place, const Manifest& manifest) {
    const Time installed = time_of(own_status_of(join_path(place.record_dir(), "manifest.jsonl")).st_mtim);
    Additions found{.is_by_manifest = true};
    std::string taken_whole;
    describe_files(place.install_dir, [&](const ManifestEntry& entry) {
        const std::string& path = entry.path;
        if (is_cache(path) || (!taken_whole.empty() && is_within(path, taken_whole))) return;
        const auto noted = manifest.find(path);
        if (noted != manifest.end() && !is_edited(join_path(place.install_dir, path), entry, noted->second, installed))
            return;
        (noted == manifest.end() ? found.added : found.doubtful).push_back(path);
        taken_whole = path;
    });
    return found;
}

Additions by_time(const std::string& install_dir, const std::string& log_dir) {
    Time written{}, changed{};
    Strings logs = glob_paths(log_dir, "*");
    logs.push_back(log_dir);
    for (const std::string& log : logs) {
        written = std::max(written, time_of(own_status_of(log).st_mtim));
        changed = std::max(changed, time_of(own_status_of(log).st_ctim));
    }
    // --skip and --module-only leave further logs, and a key may be older than those.
    Time first_written = written;
    for (const std::string& log : glob_paths(log_dir, "easybuild-*.log*"))
        first_written = std::min(first_written, time_of(own_status_of(log).st_mtim));
    Strings carried;
    if (const auto text = try_read_file(join_path(install_dir, carried_list)))
        catch_error([&] { carried = parse_json(*text).texts(); });
    std::ranges::sort(carried);

    Additions found;
    std::string taken_whole;
    describe_files(install_dir, [&](const ManifestEntry& entry) {
        const std::string &path = entry.path, whole = join_path(install_dir, path);
        if (!taken_whole.empty() && is_within(path, taken_whole)) return;
        if (std::ranges::binary_search(carried, path)) return found.added.push_back(taken_whole = path);
        if (entry.type == FileType::directory || is_cache(path) || is_within(whole, log_dir)) return;
        const FileStatus status = own_status_of(whole);
        if (time_of(status.st_mtim) > written) {
            found.added.push_back(path);
        } else if (time_of(status.st_mtim) > first_written || time_of(status.st_ctim) > changed + time_to_set_modes) {
            found.doubtful.push_back(path);  // the second may have been copied with its old time
        }
    });
    return found;
}

// The manifest of an adopted install also lists what the site had added by then.
Additions with_earlier_additions(Additions found, const Record::Adoption& adopted, const std::string& install_dir) {
    append(found.added, adopted.added);
    append(found.doubtful, adopted.doubtful);
    found.is_by_manifest = found.is_by_manifest && adopted.doubtful.empty();
    std::set<std::string> seen;
    for (Strings* paths : {&found.added, &found.doubtful}) {
        std::erase_if(*paths, [&](const std::string& path) {
            return is_within(path, "easybuild") || !path_exists(join_path(install_dir, path)) ||
                   !seen.insert(path).second;
        });
    }
    return found;
}

std::string stamp_of(const std::string& path) {
    const FileStatus status = own_status_of(path);
    return std::to_string(status.st_size) + " " + std::to_string(time_of(status.st_mtim).count());
}

void add_stamps(const std::string& install_dir, const std::string& path, std::vector<FileStamp>& stamps) {
    const std::string whole = join_path(install_dir, path);
    for (const std::string& name : is_real_folder(whole) ? list_directory(whole) : Strings())
        add_stamps(install_dir, join_path(path, name), stamps);
    stamps.push_back({path, stamp_of(whole)});
}

bool have_same_content(const std::string& one, const std::string& other) {
    const FileStatus first = own_status_of(one), second = own_status_of(other);
    if ((first.st_mode & S_IFMT) != (second.st_mode & S_IFMT) || first.st_size != second.st_size) return false;
    if (first.st_dev == second.st_dev && first.st_ino == second.st_ino) return true;
    bool is_same = false;
    catch_error([&] {
        if (S_ISLNK(first.st_mode)) is_same = read_link(one) == read_link(other);
        if (S_ISREG(first.st_mode)) is_same = digest_of_file(one) == digest_of_file(other);
    });
    return is_same;
}

// With the access of the original, which may be all that guards a key.
void make_folder_like(const std::string& original, const std::string& folder) {
    if (is_directory(folder)) return;
    make_folder_like(parent_path(original), parent_path(folder));
    const Writable parent(parent_path(folder));
    if (mkdir(folder.c_str(), S_IRWXU) != 0) throw Error::from_errno("create the directory " + folder, errno);
    const FileStatus status = own_status_of(original);
    const bool has_group = own_status_of(folder).st_gid == status.st_gid ||
                           lchown(folder.c_str(), static_cast<uid_t>(-1), status.st_gid) == 0;
    chmod(folder.c_str(), status.st_mode & (has_group ? 07777 : 07707));
}

void move_entry(const std::string& from, const std::string& to) {
    make_folder_like(parent_path(from), parent_path(to));
    const Writable source(parent_path(from)), target(parent_path(to));
    move_folder(from, to);
}

void note_carried(Strings paths, const std::string& new_dir, const std::string& aside) {
    const std::string list = join_path(new_dir, carried_list);
    if (!is_directory(parent_path(list)) || is_directory(Place{.install_dir = new_dir}.record_dir())) return;
    std::erase_if(paths, [&](const std::string& path) {
        const bool has_clashed = !aside.empty() && path_exists(join_path(aside, path));
        return has_clashed || !path_exists(join_path(new_dir, path));
    });
    if (paths.empty()) return;
    const Writable logs(parent_path(list));
    write_file_atomically(list, to_pretty_json(paths));
}

}  // namespace

bool is_cache(const std::string& path) {
    return contains("/" + path + "/", "/__pycache__/") || base_name(path).starts_with(".nfs0");
}

Additions additions_in(const std::string& install_dir) {
    // What a link leads to stays where it is.
    if (!is_real_folder(install_dir)) return {};
    const Place place{.install_dir = install_dir};
    Manifest manifest;
    const bool has_manifest = !catch_error([&] { manifest = read_manifest(place); });
    const std::string logs = easybuild_dir(place);
    if (const auto adopted = recorded_adoption(place)) {
        const bool is_current = has_manifest && !is_outdated(place, adopted);
        return with_earlier_additions(is_current ? by_manifest(place, manifest) : by_time(install_dir, logs), *adopted,
                                      install_dir);
    }
    if (has_manifest) return by_manifest(place, manifest);
    if (!is_directory(place.record_dir()) && is_directory(logs)) return by_time(install_dir, logs);
    // Our record is younger than what a rebuild has carried over, so its time clears no file.
    Additions found = is_directory(place.record_dir()) ? by_time(install_dir, place.record_dir()) : Additions();
    found.doubtful = list_directory(install_dir);
    std::erase(found.doubtful, base_name(place.record_dir()));
    return found;
}

std::vector<FileStamp> stamps_of(const std::string& install_dir, const Strings& paths) {
    std::vector<FileStamp> stamps;
    for (const std::string& path : paths) add_stamps(install_dir, path, stamps);
    return stamps;
}

void remove_unchanged(const std::string& copy, const std::vector<FileStamp>& stamps) {
    for (const FileStamp& file : stamps) {
        const std::string path = join_path(copy, file.path);
        if (rmdir(path.c_str()) != 0 && stamp_of(path) == file.stamp) unlink(path.c_str());
    }
}

void carry_over(const Additions& additions, const std::string& old_dir, const std::string& new_dir,
                const std::string& aside) {
    const std::function<void(const std::string&, bool)> carry = [&](const std::string& path, bool belongs_in_new) {
        const std::string from = join_path(old_dir, path), to = join_path(new_dir, path);
        if (!path_exists(from)) return;
        if (is_real_folder(from) && is_real_folder(to)) {
            for (const std::string& name : list_directory(from)) carry(join_path(path, name), belongs_in_new);
            return;
        }
        if (have_same_content(from, to)) return;
        // The new install may have a link or a file where the old one had a folder.
        const bool has_room = !path_exists(to) && is_within(real_path(to), real_path(new_dir));
        if (belongs_in_new && has_room && !catch_error([&] { move_entry(from, to); })) return;
        if (!aside.empty()) move_entry(from, join_path(aside, path));
    };
    for (const std::string& path : additions.added) carry(path, true);
    for (const std::string& path : additions.doubtful) carry(path, false);
    if (path_exists(old_dir)) note_carried(additions.added, new_dir, aside);
}

}  // namespace blocksmith::store
