#include "store/transaction.hpp"

#include "store/lock.hpp"
#include "store/permissions.hpp"
#include "store/private_view.hpp"
#include "system/error.hpp"

#include <blocksmith/json.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

// The states of a journal:
//   fresh       what is at the install's path is new and unfinished
//   staged      the old install is untouched; the new one may be in the staging folder
//   aside       the old install and module may have been moved away
//   committed   the new install is whole: finish putting it in place

namespace blocksmith::store {
namespace {

std::string journal_of(const Place& place) {
    return place.state_stem() + ".journal";
}

// Beside the original, since a rename cannot cross file systems. Lmod passes over names that end in a tilde.
std::string hidden_sibling(const std::string& path, const char* suffix) {
    return join_path(parent_path(path), "." + base_name(path) + suffix);
}
std::string previous(const std::string& path) {
    return hidden_sibling(path, ".previous~");
}
std::string staging_of(const Place& place) {
    return hidden_sibling(place.install_dir, ".staging~");
}
std::string staged_install(const Place& place) {
    return join_path(staging_of(place), base_name(place.install_dir));
}

std::string inode_of(const std::string& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 ? std::to_string(status.st_ino) : "";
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
    if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, place.install_dir.c_str(), RENAME_EXCHANGE) == 0) return;
    // NFS and Lustre cannot exchange.
    if (path_exists(place.install_dir)) rename_path(place.install_dir, previous(place.install_dir));
    rename_path(staged, place.install_dir);
}

void link_class(const Place& place) {
    if (place.class_link.empty()) return;
    // The class may have changed since the last install.
    const std::string all = parent_path(parent_path(place.module_file));
    for (const std::string& module_class : list_directory(parent_path(all))) {
        const std::string link = join_path(parent_path(all), module_class) + place.module_file.substr(all.size());
        if (is_symlink(link) && real_path(link) == real_path(place.module_file)) unlink(link.c_str());
    }
    make_directories(parent_path(place.class_link));
    unlink(place.class_link.c_str());
    if (symlink(place.module_file.c_str(), place.class_link.c_str()) != 0)
        throw Error::from_errno("link " + place.class_link, errno);
}

void roll_forward(const Place& place, const Value& journal) {
    if (journal["staged_inode"] == inode_of(staged_install(place))) swap_in(place);
    move_neighbours_in(place);
    write_file_atomically(place.module_file, journal["module_text"].as_text());
    make_loadable(place.module_file);
    link_class(place);
    remove_tree(previous(place.module_file));
    remove_tree(previous(place.install_dir));
}

void roll_back(const Place& place, const Value& journal) {
    const bool was_moved = journal["state"] == "aside" && path_exists(previous(place.install_dir));
    if (journal["state"] == "fresh" || was_moved) remove_tree(place.install_dir);
    if (was_moved) rename_path(previous(place.install_dir), place.install_dir);
    if (path_exists(previous(place.module_file))) rename_path(previous(place.module_file), place.module_file);
}

Place place_in(const Value& journal, const std::string& software_path) {
    return {software_path, join_path(software_path, journal["install"].as_text()), journal["module_file"].as_text(),
            journal["class_link"].text_or()};
}

std::optional<Value> read_journal(const std::string& path) {
    const auto text = try_read_file(path);
    if (!text) return std::nullopt;
    Value journal;
    if (catch_error([&] { journal = parse_json(*text); }) || journal["format"] != 1) {
        throw Error::failure("cannot read the journal " + path + ": it is damaged, or from a newer release");
    }
    return journal;
}

}  // namespace

void recover(const Place& place) {
    const auto journal = read_journal(journal_of(place));
    if (!journal) return;
    const Place noted = place_in(*journal, place.software_path);
    (*journal)["state"] == "committed" ? roll_forward(noted, *journal) : roll_back(noted, *journal);
    remove_tree(staging_of(place));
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
            recover(place);
            recovered.push_back(place.install_dir);
        }
    }
    return recovered;
}

Transaction::Transaction(Place place, Isolation isolation) : place_(std::move(place)) {
    recover(place_);
    had_install_ = path_exists(place_.install_dir);
    write_journal(had_install_ ? "staged" : "fresh");
    if (!had_install_) return;
    downtime_cause_ = isolation == Isolation::none
                          ? "private rebuilds are switched off"
                          : enter_private_view(place_.install_dir, staging_of(place_)).value_or("");
    in_private_view_ = downtime_cause_.empty();
}

Transaction::~Transaction() {
    // If this fails the journal stays, and the next command tries again.
    catch_error([&] {
        leave_view();
        recover(place_);
    });
}

void Transaction::write_journal(const char* state, const Dict& more) const {
    Dict journal{{"format", 1},
                 {"state", state},
                 {"install", place_.install_dir.substr(place_.software_path.size() + 1)},
                 {"module_file", place_.module_file},
                 {"class_link", place_.class_link}};
    journal.update(more);
    write_file_atomically(journal_of(place_), to_json(journal));
}

void Transaction::leave_view() {
    if (in_private_view_) leave_private_view(place_.install_dir);
    in_private_view_ = false;
}

void Transaction::clear_install_dir() {
    if (cleared_) return;
    if (had_install_ && !in_private_view_) {
        remove_tree(previous(place_.install_dir));
        write_journal("aside");
        // The module goes first: it must never point at half an install.
        if (path_exists(place_.module_file)) rename_path(place_.module_file, previous(place_.module_file));
        rename_path(place_.install_dir, previous(place_.install_dir));
    }
    remove_tree(place_.install_dir);
    cleared_ = true;
}

void Transaction::commit(const std::string& module_text) {
    const bool is_staged = in_private_view_;
    leave_view();
    // What is likely to fail is tried while there is still a way back.
    for (const std::string& file : {place_.module_file, place_.class_link}) {
        if (file.empty()) continue;
        write_file(hidden_sibling(file, ".trial~"), module_text);
        remove_tree(hidden_sibling(file, ".trial~"));
    }
    write_journal("committed", {{"module_text", module_text},
                                {"staged_inode", is_staged ? Value(inode_of(staged_install(place_))) : Value()}});
    recover(place_);
}

}  // namespace blocksmith::store
