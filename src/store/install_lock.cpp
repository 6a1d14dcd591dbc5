#include "store/install_lock.hpp"

#include "store/journal.hpp"
#include "store/permissions.hpp"
#include "system/clock.hpp"
#include "system/signals.hpp"

#include <unistd.h>

#include <utility>

namespace blocksmith::store {
namespace {

constexpr const char* usual_locks_name = ".locks";

std::string lock_file_of(const Place& place) {
    return place.state_stem() + ".lock";
}

std::string easybuild_locks(const std::string& software_path, const std::string& locks_dir) {
    return locks_dir.empty() ? join_path(software_path, usual_locks_name) : locks_dir;
}

std::string easybuild_lock_of(const Place& place) {
    return join_path(easybuild_locks(place.software_path, place.locks_dir),
                     replace_all(place.install_dir, "/", "_") + ".lock");
}

// An empty folder of ours would keep a colleague out. One that is open to all was made so on purpose.
void remove_link(const std::string& link) {
    unlink(link.c_str());
    const std::string folder = parent_path(link);
    if (base_name(folder) == usual_locks_name && (status_of(folder).st_mode & S_IWOTH) == 0) rmdir(folder.c_str());
}

}  // namespace

LockTerms lock_terms_of(const Settings& settings) {
    LockTerms terms{.overrides_doubt = contains(settings[setting::waive], "locked")};
    if (const std::int64_t limit = parse_integer(settings[setting::wait_on_lock_limit]).value_or(0); limit >= 0)
        terms.seconds_for_doubt = static_cast<double>(limit);
    return terms;
}

std::optional<InstallLock> InstallLock::try_take(const Place& place) {
    const LockTerms terms{.frees_space = true};
    std::optional<Lock> own = Lock::try_take(lock_file_of(place), terms);
    if (!own) return std::nullopt;
    InstallLock lock(std::move(*own));
    if (!lock.exclude_easybuild(place, terms)) return std::nullopt;
    return lock;
}

InstallLock InstallLock::take(const Place& place, const WaitNotice& waiting, const LockTerms& terms) {
    InstallLock lock(Lock::take(lock_file_of(place), waiting, terms));
    const std::string theirs = easybuild_lock_of(place);
    const Stopwatch stopwatch;
    for (bool first = true; !lock.exclude_easybuild(place, terms); first = false) {
        if (stopwatch.seconds() >= terms.seconds_for_doubt) throw refusal_of_lock(theirs, "EasyBuild");
        if (first) waiting("EasyBuild (if that has ended, remove " + theirs + ")");
        sleep_interruptibly(0.5);
    }
    return lock;
}

bool InstallLock::exclude_easybuild(const Place& place, const LockTerms& terms) {
    const std::string link = easybuild_lock_of(place);
    std::optional<Error> failure;
    // Others remove the folder as they finish.
    for (int attempt = 0; attempt < 8; ++attempt) {
        if (is_symlink(link)) unlink(link.c_str());  // its maker has lost the lock that we hold now
        failure = catch_error([&] { make_directories(parent_path(link)); });
        if (failure) continue;
        if (symlink(lock_file_of(place).c_str(), link.c_str()) == 0) {
            link_ = link;
            return true;
        }
        const int cause = errno;
        if (cause == ENAMETOOLONG) return true;  // so EasyBuild cannot install there
        if (path_exists(link) && !is_symlink(link)) return terms.overrides_doubt;
        failure = Error::from_errno("create EasyBuild's lock " + link, cause);
    }
    if (terms.overrides_doubt || (terms.frees_space && is_lack_of_space(*failure))) return true;
    throw Error(*failure);
}

InstallLock::InstallLock(InstallLock&& other) noexcept
    : lock_(std::move(other.lock_)), link_(std::exchange(other.link_, {})) {}

InstallLock::~InstallLock() {
    if (!link_.empty()) remove_link(link_);
}

bool is_busy(const Place& place) {
    return path_exists(lock_file_of(place)) || path_exists(easybuild_lock_of(place)) || path_exists(journal_of(place));
}

void release_dead_links(const std::string& software_path, const std::string& locks_dir) {
    for (const std::string& link : glob_paths(easybuild_locks(software_path, locks_dir), "*.lock")) {
        catch_error([&] {
            const std::string target = read_link(link);
            if (parent_path(target) != state_dir(software_path)) return;
            if (const auto lock = Lock::try_take(target)) remove_link(link);
        });
    }
}

std::vector<RunningBuild> running_builds(const Place& own) {
    std::vector<RunningBuild> builds;
    for (const std::string& path : glob_paths(state_dir(own.software_path), "*.lock")) {
        if (path == lock_file_of(own)) continue;
        const std::string name = base_name(path);
        if (std::optional<LockHolder> holder = Lock::holder_of(path))
            builds.push_back({replace_all(name.substr(0, name.rfind('.')), "@", "/"), std::move(*holder)});
    }
    return builds;
}

}  // namespace blocksmith::store
