#include "sources/download_lock.hpp"

#include "system/digest.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

namespace blocksmith::sources {
namespace {

bool wait_for_lock(const Descriptor& file, const std::function<void()>& waiting) {
    struct flock whole {};
    whole.l_type = F_WRLCK;
    for (int pause = 5; fcntl(file.get(), F_OFD_SETLK, &whole) != 0; pause = std::min(2 * pause, 200)) {
        if (errno != EAGAIN && errno != EACCES) return false;
        waiting();
        sleep_interruptibly(pause / 1000.0);
    }
    return true;
}

bool is_same_file(const Descriptor& file, const std::string& path) {
    struct stat held {};
    struct stat named {};
    return fstat(file.get(), &held) == 0 && lstat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

}  // namespace

DownloadLock::DownloadLock(const std::string& file, const std::function<void()>& waiting)
    : stem_(join_path(parent_path(file), "." + base_name(file).substr(0, 200))) {
    make_directories(parent_path(file));
    const std::string path = stem_ + ".lock";
    while (!lock_) {
        Descriptor candidate(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
        if (!candidate || !wait_for_lock(candidate, waiting)) {
            if (candidate) unlink(path.c_str());
            std::random_device random;
            salt_ = std::to_string(random()) + std::to_string(random());
            return;
        }
        // The one before us has removed the file that we waited on.
        if (is_same_file(candidate, path)) lock_ = std::move(candidate);
    }
}

DownloadLock::~DownloadLock() {
    if (lock_) unlink((stem_ + ".lock").c_str());
}

std::string DownloadLock::draft_for(std::string_view url) const {
    return stem_ + "." + sha256_of_text(salt_ + std::string(url)).substr(0, 12) + ".part";
}

}  // namespace blocksmith::sources
