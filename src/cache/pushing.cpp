#include "cache/pushing.hpp"

#include "cache/relocation.hpp"
#include "sources/pack.hpp"
#include "store/manifest.hpp"
#include "store/permissions.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <blocksmith/host.hpp>
#include <blocksmith/json.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

namespace blocksmith::cache {
namespace {

constexpr std::time_t seconds_in_day = std::time_t{24} * 3600;

Error changed_since_build(const std::string& name) {
    return Error::failure(name + " is no longer as it was built").with_suggestion("--rebuild builds it again");
}

std::string manifest_digest(const store::Place& place) {
    return digest_of_file(join_path(place.record_dir(), "manifest.jsonl"));
}

Entry describe(const store::Place& place, const store::Record& record) {
    const char* again = "after --rebuild it can be pushed";
    if (!record.cache) throw Error::failure("its record lacks some inputs of its build").with_suggestion(again);
    const store::Record::Caching& known = *record.cache;
    if (known.key.empty()) throw Error::failure("it has no cache key, since " + known.why_no_key);
    if (!record.updates.empty()) throw Error::failure("a partial build has changed it since").with_suggestion(again);
    if (known.tree.software_path != place.software_path)
        throw Error::failure("it was built under " + known.tree.software_path + ", not " + place.software_path);
    return {.module = record.module,
            .folder = record.folder,
            .key = known.key,
            .facts = known.facts,
            .tree = known.tree,
            .tied = !known.is_prebuilt      ? "what a build makes may contain its path in any form"
                    : !is_plain(known.tree) ? "its path has special characters"
                                            : "",
            .features = known.features,
            .options = lenient_options(record.options),
            .built_on = decode<host::Host>(record.host).name,
            .manifest = manifest_digest(place)};
}

/// If `key` has signed it.
std::optional<Entry> own_entry(const std::string& file, const SigningKey& key) {
    std::optional<Entry> entry;
    catch_error([&] { entry = parse_entry(check_signature(read_file(file), {key.name()}).text); });
    return entry;
}

bool makes_needless(const Entry& there, const Entry& entry, const std::string& directory) {
    const auto has_too = [&](const std::string& option) { return contains(entry.options, option); };
    if (there.key != entry.key || !std::ranges::all_of(there.options, has_too)) return false;
    if (there.manifest != entry.manifest && there.options.size() == entry.options.size()) return false;
    const std::string archive = join_path(directory, there.archive());
    return is_file(archive) && digest_of_file(archive) == there.sha256;
}

/// Those of the manifest, and then the record's.
Strings members_of(const store::Place& place, const store::Manifest& manifest, PathSearch& search) {
    Strings names;
    for (const auto& [name, noted] : manifest) {
        const std::string path = join_path(place.install_dir, name);
        const mode_t mode = store::own_status_of(path).st_mode;
        const bool is_same = noted.type == store::FileType::link ? S_ISLNK(mode) && read_link(path) == noted.target
                             : noted.type == store::FileType::directory ? S_ISDIR(mode)
                                                                        : S_ISREG(mode);
        // What the site has closed must not be opened by a restore.
        if (!is_same || (noted.mode & 0555 & ~mode) != 0) throw changed_since_build(name);
        if (S_ISLNK(mode)) search.add_link(name, noted.target);
        names.push_back(name);
    }
    const std::string own = base_name(place.record_dir());
    store::describe_files(place.record_dir(),
                          [&](const store::ManifestEntry& file) { names.push_back(join_path(own, file.path)); });
    return names;
}

// The files are compared as they are packed, so that a change meanwhile cannot slip in.
void pack(const store::Place& place, const std::string& archive, Entry& entry) {
    const store::Manifest manifest = store::read_manifest(place);
    PathSearch search(entry.tree, place.install_dir);
    const bool may_move = entry.tied.empty();
    Hasher hasher("sha256");
    const auto see = [&](const std::string& name, std::optional<std::string_view> chunk) {
        const auto noted = manifest.find(name);
        if (noted == manifest.end()) return;
        if (chunk && may_move) search.add_content(name, *chunk);
        if (chunk) return hasher.add(*chunk);
        if (std::exchange(hasher, Hasher("sha256")).finish() != noted->second.sha256) throw changed_since_build(name);
    };
    sources::pack_files(place.install_dir, members_of(place, manifest, search), archive, see);
    if (manifest_digest(place) != entry.manifest) throw changed_since_build("its manifest");
    if (may_move) search.conclude(entry);
    entry.sha256 = digest_of_file(archive);
    entry.size = store::status_of(archive).st_size;
}

// Whoever may not read all of a licensed install may not read its archive.
void share_like(const store::Place& place, const std::string& archive) {
    const store::FileStatus top = store::status_of(place.install_dir);
    mode_t admitted = 0077;
    const auto narrow = [&](const std::string& path, bool is_only_passed) {
        const store::FileStatus status = store::status_of(path);
        const mode_t needed = is_only_passed ? S_IXOTH : S_ISDIR(status.st_mode) ? S_IROTH | S_IXOTH : S_IROTH;
        if ((status.st_mode & needed) == needed) return;
        const bool admits_group = status.st_gid == top.st_gid && (status.st_mode >> 3 & needed) == needed;
        admitted &= admits_group ? 0070 : 0;
    };
    for (std::string path = place.install_dir; is_within(path, place.software_path) && path != "/";
         path = parent_path(path))
        narrow(path, path != place.install_dir);
    for (const auto& [name, noted] : store::read_manifest(place)) {
        if (noted.type != store::FileType::link) narrow(join_path(place.install_dir, name), false);
    }
    if (admitted == 0070 && chown(archive.c_str(), static_cast<uid_t>(-1), top.st_gid) != 0) admitted = 0;
    const mode_t mode = store::status_of(archive).st_mode & 0777;
    if ((mode & 0077 & ~admitted) != 0) store::set_mode(archive, mode & (0700 | admitted));
}

// What a push leaves when it is killed.
void remove_old_drafts(const std::string& drafts) {
    for (const std::string& name : list_directory(drafts)) {
        const std::string draft = join_path(drafts, name);
        if (store::status_of(draft).st_mtime < std::time(nullptr) - seconds_in_day)
            catch_error([&] { remove_tree(draft); });
    }
}

void write_index(const std::string& directory, const std::string& folder) {
    std::string lines;
    for (const std::string& file : glob_paths(join_path(directory, folder), "*.entry"))
        lines.append(base_name(file)).append("\n");
    write_file_atomically(join_path(directory, index_file(folder)), lines);
}

}  // namespace

Strings lenient_options(const Strings& options) {
    Strings lenient;
    for (const SettingKey key : settings_with(Trait::lenient)) {
        if (contains(options, "--" + key->name)) lenient.push_back("--" + key->name);
    }
    return lenient;
}

Pushed push(const store::Place& place, const std::string& directory, const SigningKey& key) {
    const std::optional<store::Record> record = store::read_record(place);
    if (!record) throw Error::failure("Blocksmith did not build it, so it has no record");
    Entry entry = describe(place, *record);
    for (const auto& tree : {std::optional(entry.tree), std::optional<Tree>()}) {
        const auto there = own_entry(join_path(directory, entry_file(entry.folder, entry.key, tree)), key);
        if (!there || !makes_needless(*there, entry, directory)) continue;
        if (!contains(try_read_file(join_path(directory, index_file(entry.folder))).value_or(""),
                      base_name(there->file())))
            write_index(directory, entry.folder);
        share_like(place, join_path(directory, there->archive()));
        return {*there, true};
    }
    const std::string drafts = join_path(directory, ".drafts");
    make_directories(drafts);
    remove_old_drafts(drafts);
    const TemporaryDirectory scratch(drafts);
    pack(place, scratch / "archive", entry);
    share_like(place, scratch / "archive");
    if (fsync(open_file(scratch / "archive", O_RDONLY).get()) != 0)
        throw Error::from_errno("write in " + drafts, errno);

    // The entry comes after its archive, so that it never names what is not there.
    const std::string file = join_path(directory, entry.file());
    const std::optional<Entry> replaced = own_entry(file, key);
    make_directories(parent_path(file));
    rename_path(scratch / "archive", join_path(directory, entry.archive()));
    write_file_atomically(file, key.sign(to_pretty_json(encode(entry))));
    write_index(directory, entry.folder);
    if (replaced && replaced->file() == entry.file() && replaced->sha256 != entry.sha256)
        catch_error([&] { remove_tree(join_path(directory, replaced->archive())); });
    return {entry, false};
}

}  // namespace blocksmith::cache
