#include "store/lock.hpp"

#include "store/stragglers.hpp"
#include "system/clock.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace blocksmith::store {
namespace {

/// Its creator signs a lock file at once, unless it is killed or the disk is full.
constexpr double seconds_to_sign = 2;

bool is_still_at(const Descriptor& file, const std::string& path) {
    struct stat ours {
    }, named{};
    return fstat(file.get(), &ours) == 0 && stat(path.c_str(), &named) == 0 && ours.st_ino == named.st_ino;
}

// Through the lock's own descriptor, since closing another one would release the lock.
LockHolder holder_in(const Descriptor& file) {
    std::string text;
    std::array<char, 4096> chunk{};
    for (ssize_t count = 0;
         (count = pread(file.get(), chunk.data(), chunk.size(), static_cast<off_t>(text.size()))) > 0;)
        text.append(chunk.data(), static_cast<std::size_t>(count));
    return LockHolder::from_text(text);
}

bool is_locked(const Descriptor& file) {
    struct flock whole {};
    whole.l_type = F_WRLCK;
    return fcntl(file.get(), F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

// Only one process creates the file, on any file system. Others wait until it has signed.
Descriptor open_lock_file(const std::string& path) {
    constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
    const Stopwatch stopwatch;
    for (int failures = 0; failures < 8;) {
        // Others remove empty folders as they finish, so the folder may vanish between the two calls.
        catch_error([&] { make_directories(parent_path(path)); });
        if (Descriptor file(open(path.c_str(), flags | O_CREAT | O_EXCL, 0666)); file) return file;
        Descriptor file(open(path.c_str(), flags));
        if (!file) {
            ++failures;
        } else if (!holder_in(file).name.empty() || is_locked(file) || stopwatch.seconds() > seconds_to_sign) {
            return file;
        } else {
            poll(nullptr, 0, 10);
        }
    }
    make_directories(parent_path(path));
    return open_file(path, flags | O_CREAT);
}

bool is_in_doubt(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file && !is_locked(file) && liveness_of(holder_in(file), path) == Liveness::unknown;
}

}  // namespace

std::optional<Lock> Lock::try_take(const std::string& path, const LockTerms& terms) {
    while (true) {
        Descriptor file;
        if (const auto failure = catch_error([&] { file = open_lock_file(path); })) {
            // Where there is no lock file, there is no holder.
            if (terms.frees_space && is_lack_of_space(*failure)) return Lock(path, Descriptor());
            throw Error(*failure);
        }
        struct flock whole {};
        whole.l_type = F_WRLCK;
        if (fcntl(file.get(), F_SETLK, &whole) != 0) {
            if (errno == EAGAIN || errno == EACCES) return std::nullopt;
            if (errno == ESTALE) continue;  // the last holder has just removed it, on another node
            throw Error::from_errno("lock " + path, errno)
                .with_suggestion("the file system must support fcntl locks; Lustre needs the flock mount option");
        }
        // A holder that ends in good order removes the file, and a lock on a removed file excludes nobody.
        if (!is_still_at(file, path)) continue;
        const LockHolder last = holder_in(file);
        const Liveness liveness = liveness_of(last, path);
        if (liveness == Liveness::alive || (liveness == Liveness::unknown && !terms.overrides_doubt))
            return std::nullopt;
        end_stragglers(last.mark);
        // Written over the old text, so that the file is never seen unsigned. A full disk must still be cleared up.
        const std::string text = LockHolder::this_process(path, terms.used_modules).text();
        catch_error([&] { write_all(file.get(), text, path); });
        if (ftruncate(file.get(), lseek(file.get(), 0, SEEK_CUR)) == 0) fdatasync(file.get());
        return Lock(path, std::move(file));
    }
}

Lock Lock::take(const std::string& path, const WaitNotice& waiting, const LockTerms& terms) {
    const Stopwatch stopwatch;
    for (bool first = true;; first = false) {
        if (auto lock = try_take(path, terms)) return std::move(*lock);
        const std::string holder = LockHolder::from_text(try_read_file(path).value_or("")).name;
        const bool doubts = is_in_doubt(path);
        if (doubts && stopwatch.seconds() >= terms.seconds_for_doubt) throw refusal_of_lock(path, holder);
        if (first && doubts) waiting(join({holder, " (if that has ended, remove ", path, ")"}, ""));
        if (first && !doubts) waiting(holder.empty() ? "another process" : holder);
        sleep_interruptibly(doubts ? 0.5 : 0.1);
    }
}

std::optional<LockHolder> Lock::holder_of(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) return std::nullopt;
    LockHolder holder = holder_in(file);
    if (!is_locked(file) && liveness_of(holder, path) == Liveness::dead) return std::nullopt;
    return holder;
}

Lock::~Lock() {
    if (file_) unlink(path_.c_str());
}

Error refusal_of_lock(const std::string& path, const std::string& holder) {
    return Error::failure(holder + " holds the lock " + path + ", and nothing shows that it has ended [locked]")
        .with_suggestion("--wait-on-lock-limit=SECONDS waits for it; if it has ended, remove the lock");
}

bool is_lack_of_space(const Error& error) {
    return error.message.ends_with(std::generic_category().message(ENOSPC)) ||
           error.message.ends_with(std::generic_category().message(EDQUOT));
}

}  // namespace blocksmith::store
