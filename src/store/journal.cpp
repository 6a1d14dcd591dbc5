#include "store/journal.hpp"

#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::store {
namespace {

constexpr int journal_format = 1;

bool is_same_folder(const std::string& one, const std::string& other) {
    const FileStatus first = status_of(one), second = status_of(other);
    return first.st_mode != 0 && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// They are only compared with each other, so no two clocks have to agree. An empty file is no module.
Strings module_times(const Place& place) {
    Strings times;
    for (const std::string& file : module_files(place)) {
        if (const FileStatus status = status_of(file); status.st_size > 0)
            times.push_back(join({std::to_string(status.st_mtim.tv_sec), std::to_string(status.st_mtim.tv_nsec)}, " "));
    }
    return times;
}

}  // namespace

std::string journal_of(const Place& place) {
    return place.state_stem() + ".journal";
}

void write_journal(const Place& place, Journal journal) {
    journal.format = journal_format;
    journal.software_path = place.software_path;
    journal.install = place.install_dir.substr(place.software_path.size() + 1);
    journal.module_file = place.module_file;
    journal.class_link = place.class_link;
    journal.module_times = module_times(place);
    write_file_atomically(journal_of(place), to_json(encode(journal)));
}

std::optional<Journal> read_journal(const std::string& path) {
    const std::optional<std::string> found = try_read_file(path);
    if (!found && !path_exists(path)) return std::nullopt;
    const std::string text = found ? *found : read_file(path);  // for the cause
    Journal journal;
    catch_error([&] { journal = decode<Journal>(parse_json(text)); });
    if (journal.format != journal_format || journal.install.empty())
        throw Error::failure("cannot read the journal " + path + ": it is damaged, or from a newer release");
    return journal;
}

Place place_in(const Journal& journal, const std::string& software_path) {
    Place place{software_path, join_path(software_path, journal.install), journal.module_file, journal.class_link};
    const std::string& original = journal.software_path.empty() ? software_path : journal.software_path;
    const std::string prefix = parent_path(original);
    if (is_same_folder(original, software_path)) return place;
    // The tree was copied or moved, or this node mounts it elsewhere.
    for (std::string* file : {&place.module_file, &place.class_link}) {
        const std::string noted = *file;
        if (is_within(noted, prefix))
            *file = absolute_path(parent_path(software_path) + "/" + noted.substr(prefix.size()));
        if (is_directory(original) && real_path(parent_path(*file)) == real_path(parent_path(noted))) file->clear();
    }
    return place;
}

bool has_new_module(const Journal& journal, const Place& place) {
    const Strings now = module_times(place);
    return std::ranges::any_of(now, [&](const std::string& time) { return !contains(journal.module_times, time); });
}

}  // namespace blocksmith::store
