#include "store/recovery.hpp"

#include "store/lock.hpp"
#include "store/moves.hpp"
#include "store/unfinished.hpp"
#include "system/error.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <set>

namespace blocksmith::store {
namespace {

std::string journal_of(const Place& place) {
    return place.state_stem() + ".journal";
}

// What the build left beside its install folder, such as a link named "current". Empty folders were mount points.
void move_neighbours_in(const Place& place) {
    for (const std::string& name : list_directory(staging_of(place))) {
        const std::string staged = join_path(staging_of(place), name);
        if (staged == staged_install(place) || rmdir(staged.c_str()) == 0) continue;
        rename_path(staged, join_path(parent_path(place.install_dir), name));
    }
}

void swap_in(const Place& place) {
    const std::string staged = staged_install(place);
    // A read-only folder, as EasyBuild can leave, cannot go to another parent.
    if (struct stat status{}; stat(place.install_dir.c_str(), &status) == 0)
        chmod(place.install_dir.c_str(), status.st_mode | S_IWUSR);
    if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, place.install_dir.c_str(), RENAME_EXCHANGE) == 0) return;
    // NFS and Lustre cannot exchange.
    if (path_exists(place.install_dir)) rename_path(place.install_dir, previous(place.install_dir));
    rename_path(staged, place.install_dir);
}

void roll_forward(const Place& place, const Value& journal) {
    if (journal["staged_inode"] == inode_of(staged_install(place))) swap_in(place);
    move_neighbours_in(place);
    put_module(place, journal["module_text"].as_text());
    for (const std::string& file : module_files(place)) remove_tree(previous(file));
    for (const std::string& old : {staged_install(place), previous(place.install_dir)}) {
        if (journal["backup"].is_text() && path_exists(old))
            move_folder(old, join_path(parent_path(place.install_dir), journal["backup"].as_text()));
    }
    remove_tree(previous(place.install_dir));
}

void roll_back(const Place& place, const Value& journal) {
    const bool was_moved = journal["state"] == "aside" && path_exists(previous(place.install_dir));
    const bool is_resumable = journal["build"].is_text();
    if (journal["state"] == "fresh" || was_moved) {
        if (is_resumable && path_exists(place.install_dir))
            catch_error([&] { move_folder(place.install_dir, staged_install(place)); });
        discard_tree(place.install_dir);
    }
    if (was_moved) rename_path(previous(place.install_dir), place.install_dir);
    for (const std::string& file : module_files(place)) {
        if (path_exists(previous(file))) rename_path(previous(file), file);
    }
    if (is_resumable && path_exists(staged_install(place))) keep_unfinished(place, journal["build"].as_text());
}

void remove_all_but(const std::string& folder, const std::set<std::string>& spared) {
    if (struct stat status{}; stat(folder.c_str(), &status) == 0) chmod(folder.c_str(), status.st_mode | S_IRWXU);
    for (const std::string& name : list_directory(folder)) {
        const std::string path = join_path(folder, name);
        if (!spared.contains(path)) {
            remove_tree(path);
        } else if (!is_symlink(path) && is_directory(path)) {
            remove_all_but(path, spared);
        }
    }
}

void finish_removal(const Place& place, const Value& journal) {
    // The module goes first: it must never point at half an install.
    remove_class_links(place);
    for (const std::string& file : module_files(place)) remove_tree(file);
    for (const std::string& file : {place.module_file, place.class_link}) {
        if (file.empty()) continue;
        remove_lost_default(parent_path(file));
        prune_empty(parent_path(file), parent_path(parent_path(file)));
    }
    discard_unfinished(place);
    std::set<std::string> spared;
    for (const std::string& relative : journal["spared"].texts()) {
        for (std::string path = join_path(place.install_dir, relative); is_within(path, place.install_dir);
             path = parent_path(path))
            spared.insert(path);
    }
    spared.empty() ? discard_tree(place.install_dir) : remove_all_but(place.install_dir, spared);
}

Place place_in(const Value& journal, const std::string& software_path) {
    return {software_path, join_path(software_path, journal["install"].as_text()), journal["module_file"].as_text(),
            journal["class_link"].text_or()};
}

std::optional<Value> read_journal(const std::string& path) {
    const auto text = try_read_file(path);
    if (!text) return std::nullopt;
    Value journal;
    if (catch_error([&] { journal = parse_json(*text); }) || journal["format"] != 1 ||
        !contains(Strings{"fresh", "staged", "aside", "committed", "removing"}, to_display(journal["state"]))) {
        throw Error::failure("cannot read the journal " + path + ": it is damaged, or from a newer release");
    }
    return journal;
}

}  // namespace

std::string inode_of(const std::string& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 ? std::to_string(status.st_ino) : "";
}

void write_journal(const Place& place, const char* state, const Dict& more) {
    Dict journal{{"format", 1},
                 {"state", state},
                 {"install", place.install_dir.substr(place.software_path.size() + 1)},
                 {"module_file", place.module_file},
                 {"class_link", place.class_link}};
    journal.update(more);
    write_file_atomically(journal_of(place), to_json(journal));
}

void recover(const Place& place) {
    remove_drafts(journal_of(place));
    const auto journal = read_journal(journal_of(place));
    if (!journal) return;
    const Place noted = place_in(*journal, place.software_path);
    remove_drafts(noted.module_file);
    for (const std::string& file : {noted.module_file, noted.class_link}) {
        if (!file.empty()) unlink(hidden_sibling(file, ".trial~").c_str());
    }
    if ((*journal)["state"] == "removing") {
        finish_removal(noted, *journal);
    } else {
        (*journal)["state"] == "committed" ? roll_forward(noted, *journal) : roll_back(noted, *journal);
    }
    discard_tree(staging_of(place));
    prune_empty(parent_path(place.install_dir), place.software_path);
    remove_tree(journal_of(place));
}

Strings recover_all(const std::string& software_path) {
    Strings recovered;
    if (access(state_dir(software_path).c_str(), W_OK) != 0) return recovered;
    for (const std::string& path : glob_paths(state_dir(software_path), "*.journal")) {
        const auto journal = read_journal(path);
        if (!journal) continue;
        const Place place = place_in(*journal, software_path);
        if (const auto lock = Lock::try_take(place.state_stem() + ".lock"); lock && path_exists(path)) {
            const std::optional<Error> failure = catch_error([&] { recover(place); });
            if (!failure) recovered.push_back(place.install_dir);
            if (struct stat status{}; failure && stat(path.c_str(), &status) == 0 && status.st_uid == geteuid())
                throw Error(*failure);
        }
    }
    return recovered;
}

void remove_install(const Place& place, const Strings& spared) {
    recover(place);
    write_journal(place, "removing", {{"spared", spared}});
    recover(place);
}

}  // namespace blocksmith::store
