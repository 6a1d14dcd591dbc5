#include "store/recovery.hpp"

#include "store/additions.hpp"
#include "store/install_lock.hpp"
#include "store/journal.hpp"
#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "store/unfinished.hpp"
#include "system/error.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

namespace blocksmith::store {
namespace {

void merge_into(const std::string& from, const std::string& to) {
    if (is_symlink(from) || !is_directory(from) || !is_directory(to)) return rename_path(from, to);
    for (const std::string& name : list_directory(from)) merge_into(join_path(from, name), join_path(to, name));
}

// What the build left beside its install folder, such as a link named "current". Empty folders were mount points.
void move_neighbours_in(const Place& place) {
    for (const std::string& name : list_directory(staging_of(place))) {
        const std::string staged = join_path(staging_of(place), name);
        if (staged == staged_install(place) || rmdir(staged.c_str()) == 0) continue;
        merge_into(staged, join_path(parent_path(place.install_dir), name));
    }
}

void discard_previous(const Place& place) {
    for (const std::string& file : module_files(place)) remove_tree(previous(file));
    discard_tree(previous(place.install_dir));
}

void swap_in(const Place& place) {
    const std::string staged = staged_install(place);
    // A read-only folder, as EasyBuild can leave, cannot go to another parent.
    chmod(place.install_dir.c_str(), status_of(place.install_dir).st_mode | S_IWUSR);
    if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, place.install_dir.c_str(), RENAME_EXCHANGE) == 0) return;
    // NFS and Lustre cannot exchange.
    if (path_exists(place.install_dir)) rename_path(place.install_dir, previous(place.install_dir));
    rename_path(staged, place.install_dir);
}

void roll_forward(const Place& place, const Journal& journal) {
    // After an exchange the old install has the staged one's name. A tree that was copied has other inodes.
    const std::string staged = inode_of(staged_install(place));
    if (!staged.empty() && (journal.staged_inode == staged || !path_exists(place.install_dir))) swap_in(place);
    const Additions additions{journal.added, journal.doubtful};
    const std::string aside = journal.aside.empty() ? "" : join_path(parent_path(place.install_dir), journal.aside);
    for (const std::string& old : {staged_install(place), previous(place.install_dir)})
        carry_over(additions, old, place.install_dir, aside);
    move_neighbours_in(place);
    put_module(place, journal.module_text);
    for (const std::string& old : {staged_install(place), previous(place.install_dir)}) {
        if (!journal.backup.empty() && path_exists(old))
            move_folder(old, join_path(parent_path(place.install_dir), journal.backup));
    }
    discard_previous(place);
}

void roll_back(const Place& place, const Journal& journal) {
    const bool was_moved = journal.state == Journal::State::aside && path_exists(previous(place.install_dir));
    const bool is_resumable = !journal.build.empty();
    if (journal.state == Journal::State::fresh || was_moved) {
        if (is_resumable && path_exists(place.install_dir))
            catch_error([&] { move_folder(place.install_dir, staged_install(place)); });
        discard_tree(place.install_dir);
    }
    if (was_moved) rename_path(previous(place.install_dir), place.install_dir);
    for (const std::string& file : module_files(place)) {
        if (path_exists(previous(file))) rename_path(previous(file), file);
    }
    if (is_resumable && path_exists(staged_install(place))) keep_unfinished(place, journal.build);
}

void remove_all_but(const std::string& folder, const std::set<std::string>& spared) {
    chmod(folder.c_str(), status_of(folder).st_mode | S_IRWXU);
    Strings names = list_directory(folder);
    // The record goes last, since it says what else is to go.
    std::stable_partition(names.begin(), names.end(), [](const std::string& name) { return name != ".blocksmith"; });
    for (const std::string& name : names) {
        const std::string path = join_path(folder, name);
        if (!spared.contains(path)) {
            remove_tree(path);
        } else if (!is_symlink(path) && is_directory(path)) {
            remove_all_but(path, spared);
        }
    }
}

void finish_removal(const Place& place, const Strings& spared_files) {
    // The module goes first: it must never point at half an install.
    remove_class_links(place);
    for (const std::string& file : module_files(place)) remove_tree(file);
    for (const std::string& file : module_and_link(place)) {
        remove_lost_default(parent_path(file));
        prune_empty(parent_path(file), parent_path(parent_path(file)));
    }
    discard_unfinished(place);
    std::set<std::string> spared;
    for (const std::string& relative : spared_files) {
        for (std::string path = join_path(place.install_dir, relative); is_within(path, place.install_dir);
             path = parent_path(path))
            spared.insert(path);
    }
    // What a link leads to may be another tree's install as well.
    if (spared.empty() || is_symlink(place.install_dir)) return discard_tree(place.install_dir);
    remove_all_but(place.install_dir, spared);
}

// Days may pass between a kill and the next command, and meanwhile EasyBuild may have installed the package.
bool is_overtaken(const Place& place, const Journal& journal) {
    return journal.state != Journal::State::staged && journal.state != Journal::State::committed &&
           is_directory(place.install_dir) && has_new_module(journal, place);
}

/// The lines for the user that `visit` returns, and a warning for each journal at which it fails.
Strings for_each_journal(const std::string& software_path, const std::function<std::string(const Place&)>& visit) {
    Strings lines;
    for (const std::string& path : glob_paths(state_dir(software_path), "*.journal")) {
        const auto failure = catch_error([&] {
            if (const auto journal = read_journal(path)) lines.push_back(visit(place_in(*journal, software_path)));
        });
        if (failure) lines.push_back("warning: a change to an install stays unfinished: " + failure->message);
    }
    std::erase(lines, "");
    return lines;
}

}  // namespace

void recover(const Place& place) {
    remove_drafts(journal_of(place));
    const auto journal = read_journal(journal_of(place));
    if (!journal) return;
    const Place noted = place_in(*journal, place.software_path);
    for (const std::string& file : module_and_link(noted)) {
        remove_drafts(file);
        unlink(hidden_sibling(file, ".trial~").c_str());
    }
    if (is_overtaken(noted, *journal)) {
        discard_previous(noted);
    } else if (journal->state == Journal::State::removing) {
        finish_removal(noted, journal->spared);
    } else {
        journal->state == Journal::State::committed ? roll_forward(noted, *journal) : roll_back(noted, *journal);
    }
    discard_tree(staging_of(place));
    prune_empty(parent_path(place.install_dir), place.software_path);
    remove_tree(journal_of(place));
}

Strings recover_all(const std::string& software_path, const std::string& locks_dir) {
    if (access(state_dir(software_path).c_str(), W_OK) != 0) return {};
    Strings lines = for_each_journal(software_path, [&](Place place) -> std::string {
        place.locks_dir = locks_dir;
        const auto lock = InstallLock::try_take(place);
        if (!lock || !path_exists(journal_of(place))) return {};
        recover(place);
        return "cleared up after an unfinished change to " + place.install_dir;
    });
    release_dead_links(software_path, locks_dir);
    return lines;
}

Strings recover_all(const Settings& settings) {
    return recover_all(settings.software_path(), settings[setting::locks_dir]);
}

Strings describe_unfinished_changes(const std::string& software_path) {
    return for_each_journal(software_path, [](const Place& place) {
        const auto holder = Lock::holder_of(place.state_stem() + ".lock");
        return holder ? "note: " + holder->name + " is changing " + place.install_dir
                      : "note: a change to " + place.install_dir +
                            " was cut short; 'clean' or the next install finishes or undoes it";
    });
}

void remove_install(const Place& place, const Strings& spared) {
    recover(place);
    const auto failure =
        catch_error([&] { write_journal(place, {.state = Journal::State::removing, .spared = spared}); });
    if (!failure) return recover(place);
    if (!is_lack_of_space(*failure)) throw Error(*failure);
    // Without a journal, a kill leaves no module, and files that a second uninstall or 'clean' removes.
    finish_removal(place, spared);
    prune_empty(parent_path(place.install_dir), place.software_path);
}

}  // namespace blocksmith::store
