#include "system/jobserver.hpp"

#include "system/error.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace blocksmith {
namespace {

constexpr const char* returns_suffix = ".returns";

// Open for writing too, a FIFO neither blocks on opening nor ever reads as ended.
Descriptor create_fifo(const std::string& path) {
    if (mkfifo(path.c_str(), S_IRUSR | S_IWUSR) != 0) throw Error::from_errno("create the jobserver " + path, errno);
    return open_file(path, O_RDWR | O_NONBLOCK);
}

int waiting_in(const Descriptor& fifo) {
    int count = 0;
    return ioctl(fifo.get(), FIONREAD, &count) == 0 ? count : 0;
}

int take_from(const Descriptor& fifo, int most) {
    if (most <= 0) return 0;
    std::string tokens(most, '\0');
    return static_cast<int>(std::max<ssize_t>(read(fifo.get(), tokens.data(), tokens.size()), 0));
}

// Shell scripts use the descriptors up to 9 as they please.
Descriptor open_for_child(const std::string& path) {
    Descriptor high(fcntl(open_file(path, O_RDWR).get(), F_DUPFD_CLOEXEC, 20));
    if (!high) throw Error::from_errno("open the jobserver " + path, errno);
    return high;
}

}  // namespace

Jobserver::Jobserver(std::string path)
    : path_(std::move(path)), offers_(create_fifo(path_)), returns_(create_fifo(path_ + returns_suffix)) {}

Jobserver::~Jobserver() {
    unlink(path_.c_str());
    unlink((path_ + returns_suffix).c_str());
}

int Jobserver::offer(int count) {
    const std::string tokens(count, '+');
    return static_cast<int>(std::max<ssize_t>(write(offers_.get(), tokens.data(), tokens.size()), 0));
}

int Jobserver::untaken() const {
    return waiting_in(offers_);
}

int Jobserver::withdraw(int most) {
    return take_from(offers_, most);
}

int Jobserver::collect() {
    return take_from(returns_, waiting_in(returns_));
}

JobserverAccess::JobserverAccess(std::string path)
    : path_(std::move(path)), offers_(open_for_child(path_)), returns_(open_for_child(path_ + returns_suffix)) {}

// make 4.3 dies of the `fifo:` form, and Ninja knows no other, yet each may start the other. Ninja and cargo split at
// every space and take the last of the two; to make, the second is the value of a variable, which it passes on. All of
// it is options, since makefiles put $(MAKEFLAGS) on command lines. There a -j would start a jobserver of its own.
std::string JobserverAccess::makeflags() const {
    return fmt::format(R"(--jobserver-auth={},{} --eval=_JOBSERVER=\ --jobserver-auth=fifo:{})", offers_.get(),
                       returns_.get(), path_);
}

}  // namespace blocksmith
