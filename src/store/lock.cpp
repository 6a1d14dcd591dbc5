#include "store/lock.hpp"

#include "store/stragglers.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace blocksmith::store {
namespace {

bool is_still_at(const Descriptor& file, const std::string& path) {
    struct stat ours {
    }, named{};
    return fstat(file.get(), &ours) == 0 && stat(path.c_str(), &named) == 0 && ours.st_ino == named.st_ino;
}

// Others remove empty folders as they finish, so the folder may vanish between the two calls.
Descriptor open_lock_file(const std::string& path) {
    for (int attempt = 0; attempt < 8; ++attempt) {
        catch_error([&] { make_directories(parent_path(path)); });
        if (Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)); file) return file;
    }
    make_directories(parent_path(path));
    return open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW);
}

// A holder that ends in good order removes the file. It is read through the lock's own descriptor, since closing
// another one would release the lock.
void clear_up_after_holder(const Descriptor& file) {
    std::array<char, 512> text{};
    if (pread(file.get(), text.data(), text.size() - 1, 0) <= 0) return;
    if (const Strings lines = split(text.data(), '\n'); lines.size() > 2) end_stragglers(lines[1]);
    [[maybe_unused]] const int ignored = ftruncate(file.get(), 0);
}

}  // namespace

std::optional<Lock> Lock::try_take(const std::string& path) {
    while (true) {
        Descriptor file = open_lock_file(path);
        struct flock whole {};
        whole.l_type = F_WRLCK;
        if (fcntl(file.get(), F_SETLK, &whole) != 0) {
            if (errno == EAGAIN || errno == EACCES) return std::nullopt;
            if (errno == ESTALE) continue;  // the last holder has just removed it, on another node
            throw Error::from_errno("lock " + path, errno)
                .with_suggestion("the file system must support fcntl locks; Lustre needs the flock mount option");
        }
        // The last holder removes the file, and a lock on a removed file excludes nobody.
        if (!is_still_at(file, path)) continue;
        clear_up_after_holder(file);
        std::array<char, 256> host{};
        gethostname(host.data(), host.size() - 1);
        const std::string holder =
            "process " + std::to_string(getpid()) + " on " + host.data() + "\n" + process_mark() + "\n";
        catch_error([&] { write_all(file.get(), holder, path); });  // a full disk must still be cleared up
        return Lock(path, std::move(file));
    }
}

Lock Lock::take(const std::string& path, const std::function<void(const std::string&)>& waiting) {
    for (bool first = true;; first = false) {
        if (auto lock = try_take(path)) return std::move(*lock);
        if (first) {
            const std::string holder = try_read_file(path).value_or("");
            waiting(holder.empty() ? "another process" : holder.substr(0, holder.find('\n')));
        }
        sleep_interruptibly(0.1);
    }
}

Lock::~Lock() {
    if (file_) unlink(path_.c_str());
}

}  // namespace blocksmith::store
