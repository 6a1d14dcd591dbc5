#include "store/transaction.hpp"

#include "store/deprecation.hpp"
#include "store/moves.hpp"
#include "store/permissions.hpp"
#include "store/restrictions.hpp"
#include "store/unfinished.hpp"
#include "system/clock.hpp"
#include "system/error.hpp"
#include "system/lists.hpp"
#include "system/process.hpp"
#include "system/wording.hpp"

namespace blocksmith::store {
namespace {

// Hard links would be quicker, but a build that edits a file in place would then edit the old install.
void copy_install(const std::string& from, const std::string& to) {
    make_directories(parent_path(to));
    const Captured copied =
        capture_command({{"cp", "-a", "--reflink=auto", "--", from + "/.", to}, {{"PATH", "/usr/bin:/bin"}}}, 4096);
    if (!copied.exit.ok()) {
        throw Error::failure("cannot copy the install " + from)
            .with_context(copied.errors.substr(0, copied.errors.find('\n')));
    }
    // Makes it writable, if EasyBuild left it read-only.
    capture_command({{"chmod", "-R", "u+w", "--", to}, {{"PATH", "/usr/bin:/bin"}}});
}

std::string unused_name_beside(const std::string& install_dir) {
    std::string path = install_dir + ".kept-" + local_now("%Y%m%d-%H%M%S");
    while (path_exists(path)) path += "_";
    return path;
}

Strings remarks_on(const Additions& additions, const Strings& closed, const std::string& install_dir,
                   const std::string& aside) {
    constexpr std::size_t most_named = 3;
    Strings remarks, kept = additions.added;
    std::erase_if(kept, [&](const std::string& path) {
        return !path_exists(join_path(install_dir, path)) || path_exists(join_path(aside, path));
    });
    if (!kept.empty()) remarks.push_back("kept from the old install: " + first_few(kept, most_named));
    if (!closed.empty()) remarks.push_back("access restricted as in the old install: " + first_few(closed, most_named));
    if (path_exists(aside)) remarks.push_back("old files that may be the site's own are in " + aside);
    return remarks;
}

// A rebuild does not change the day on which a module goes.
std::string still_deprecated(const Place& place, const std::string& module_text) {
    const std::optional<Deprecation> deprecation = old_deprecation(place);
    if (!deprecation || module_text.empty() || deprecation_in(module_text)) return module_text;
    return with_deprecation(module_text, *deprecation, place.module_file.ends_with(".lua"));
}

}  // namespace

Transaction::Transaction(Place place, Options options)
    : place_(std::move(place)), options_(std::move(options)), view_(place_.install_dir, staging_of(place_)) {
    if (options_.start == Start::untouched) return;
    if (const auto failure = catch_error([&] { begin(); })) {
        undo();
        throw Error(*failure);
    }
}

void Transaction::begin() {
    recover(place_);
    had_install_ = path_exists(place_.install_dir);
    if (had_install_) require_removable(place_);
    // Without a journal nothing vouches for these, and a recovery would take them for this change's.
    discard_tree(previous(place_.install_dir));
    discard_tree(staging_of(place_));
    if (options_.start == Start::copy && !had_install_) options_.start = Start::empty;
    if (options_.start != Start::empty) {
        Additions additions = additions_in(place_.install_dir);
        if (additions.is_by_manifest) copied_edits_ = additions.doubtful;
        append(additions.added, copied_edits_);
        copied_additions_ = stamps_of(place_.install_dir, additions.added);
    }
    if (options_.start == Start::copy) {
        // Without the build's name, since half a copy is not worth keeping.
        write_journal(place_, {Journal::State::staged});
        copy_install(place_.install_dir, staged_install(place_));
    }
    note(had_install_ ? Journal::State::staged : Journal::State::fresh);
    if (options_.start == Start::unfinished) stage_unfinished(place_, options_.build_id);
    discard_unfinished(place_);
    if (!had_install_) return;
    downtime_cause_ = options_.isolate ? view_.enter() : "private rebuilds are switched off";
}

void Transaction::undo() {
    // If this fails the journal stays, and the next command tries again.
    catch_error([&] {
        view_.leave();
        recover(place_);
    });
}

void Transaction::clear_install_dir() {
    if (options_.start == Start::untouched) throw Error::failure("this run must not change " + place_.install_dir);
    if (cleared_) return;
    if (!view_.is_entered()) {
        if (had_install_) note(Journal::State::aside);
        // The module goes first: it must never point at half an install.
        for (const std::string& file : module_files(place_)) {
            if (path_exists(file) && !options_.spares_module) rename_path(file, previous(file));
        }
        if (had_install_) rename_path(place_.install_dir, previous(place_.install_dir));
    }
    if (options_.start == Start::empty || !view_.is_entered()) remove_tree(place_.install_dir);
    if (options_.start != Start::empty && !view_.is_entered()) move_folder(staged_install(place_), place_.install_dir);
    cleared_ = true;
}

bool Transaction::shield_module(const std::string& copy) {
    if (view_.is_entered()) view_.shield(parent_path(place_.module_file), copy);
    return view_.is_entered();
}

void Transaction::disown_additions() {
    const auto is_there = [&](const std::string& path) { return path_exists(join_path(place_.install_dir, path)); };
    std::erase_if(copied_edits_, std::not_fn(is_there));
    remove_unchanged(place_.install_dir, copied_additions_);
    std::erase_if(copied_edits_, is_there);
}

Strings Transaction::commit(const std::string& module_text, const std::string& backup) {
    const bool is_staged = view_.is_entered();
    view_.leave();
    // What is likely to fail is tried while there is still a way back.
    for (const std::string& file : module_and_link(place_)) {
        const auto failure = catch_error([&] { write_file(hidden_sibling(file, ".trial~"), module_text); });
        remove_tree(hidden_sibling(file, ".trial~"));
        if (failure) throw Error(*failure);
    }
    const std::string staged = is_staged ? inode_of(staged_install(place_)) : "";
    // Only now, since a key may have been added during the build.
    const std::string old_dir = is_staged ? place_.install_dir : previous(place_.install_dir);
    Additions additions = had_install_ ? additions_in(old_dir) : Additions();
    Strings closed;
    if (had_install_ && options_.keeps_restrictions)
        closed = restrict_alike(restrictions_in(old_dir, additions),
                                is_staged ? staged_install(place_) : place_.install_dir);
    append(additions.added, copied_edits_);
    const std::string aside = unused_name_beside(place_.install_dir);
    write_journal(place_, {.state = Journal::State::committed,
                           .module_text = still_deprecated(place_, module_text),
                           .added = additions.added,
                           .doubtful = additions.doubtful,
                           .aside = backup.empty() ? base_name(aside) : "",
                           .staged_inode = staged,
                           .backup = backup});
    const auto failure = catch_error([&] { recover(place_); });
    if (!failure) return remarks_on(additions, closed, place_.install_dir, aside);
    // An install that cannot be moved, such as a mount point, would keep the change unfinished for ever.
    if (is_staged && inode_of(staged_install(place_)) == staged) note(Journal::State::aside);
    throw Error(*failure);
}

}  // namespace blocksmith::store
