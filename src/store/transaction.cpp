#include "store/transaction.hpp"

#include "store/journal.hpp"
#include "store/moves.hpp"
#include "store/removability.hpp"
#include "store/unfinished.hpp"
#include "system/error.hpp"
#include "system/process.hpp"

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

}  // namespace

Transaction::Transaction(Place place, Options options)
    : place_(std::move(place)), options_(std::move(options)), view_(place_.install_dir, staging_of(place_)) {
    if (options_.start == Start::untouched) return;
    if (const auto failure = catch_error([&] { begin(); })) {
        undo();
        throw Error(*failure);
    }
}

Transaction::~Transaction() {
    if (options_.start != Start::untouched) undo();
}

void Transaction::begin() {
    recover(place_);
    had_install_ = path_exists(place_.install_dir);
    if (had_install_) require_removable(place_);
    // Without a journal nothing vouches for these, and a recovery would take them for this change's.
    discard_tree(previous(place_.install_dir));
    discard_tree(staging_of(place_));
    if (options_.start == Start::copy && !had_install_) options_.start = Start::empty;
    if (options_.start == Start::copy) {
        write_journal(place_, "staged");  // without the build's name, since half a copy is not worth keeping
        copy_install(place_.install_dir, staged_install(place_));
    }
    note(had_install_ ? "staged" : "fresh");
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

void Transaction::note(const char* state) const {
    write_journal(place_, state, {{"build", options_.build_id.empty() ? Value() : Value(options_.build_id)}});
}

void Transaction::clear_install_dir() {
    if (options_.start == Start::untouched) throw Error::failure("this run must not change " + place_.install_dir);
    if (cleared_) return;
    if (!view_.is_entered()) {
        if (had_install_) note("aside");
        // The module goes first: it must never point at half an install.
        for (const std::string& file : module_files(place_)) {
            if (path_exists(file)) rename_path(file, previous(file));
        }
        if (had_install_) rename_path(place_.install_dir, previous(place_.install_dir));
    }
    if (options_.start == Start::empty || !view_.is_entered()) remove_tree(place_.install_dir);
    if (options_.start != Start::empty && !view_.is_entered()) move_folder(staged_install(place_), place_.install_dir);
    cleared_ = true;
}

void Transaction::commit(const std::string& module_text, const std::string& backup) {
    const bool is_staged = view_.is_entered();
    view_.leave();
    // What is likely to fail is tried while there is still a way back.
    for (const std::string& file : module_and_link(place_)) {
        const auto failure = catch_error([&] { write_file(hidden_sibling(file, ".trial~"), module_text); });
        remove_tree(hidden_sibling(file, ".trial~"));
        if (failure) throw Error(*failure);
    }
    const std::string staged = is_staged ? inode_of(staged_install(place_)) : "";
    write_journal(place_, "committed",
                  {{"module_text", module_text},
                   {"staged_inode", is_staged ? Value(staged) : Value()},
                   {"backup", backup.empty() ? Value() : Value(backup)}});
    const auto failure = catch_error([&] { recover(place_); });
    if (!failure) return;
    // An install that cannot be moved, such as a mount point, would keep the change unfinished for ever.
    if (is_staged && inode_of(staged_install(place_)) == staged) note("aside");
    throw Error(*failure);
}

}  // namespace blocksmith::store
