#include "store/stragglers.hpp"

#include "system/deadline.hpp"
#include "system/files.hpp"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <random>

namespace blocksmith::store {
namespace {

// A process that has ended has no environment.
bool kill_all_with(const std::string& entry) {
    bool found = false;
    for (const std::string& name : list_directory("/proc")) {
        const auto pid = parse_integer(name);
        if (!pid || *pid == getpid() || !contains(try_read_file("/proc/" + name + "/environ").value_or(""), entry))
            continue;
        found = kill(static_cast<pid_t>(*pid), SIGKILL) == 0 || found;
    }
    return found;
}

}  // namespace

const std::string& process_mark() {
    static const std::string mark = [] {
        std::random_device random;
        return std::to_string(getpid()) + "-" + std::to_string(random()) + "-" + std::to_string(random());
    }();
    return mark;
}

void end_stragglers(const std::string& mark) {
    if (mark.empty() || mark == process_mark()) return;
    const std::string entry = std::string(mark_variable) + "=" + mark + '\0';
    // One look can miss a child that is born during it. A process that hangs in a file system never goes.
    const Deadline end = Deadline::in(10);
    for (int quiet = 0; quiet < 2 && !end.has_passed(); poll(nullptr, 0, 10))
        quiet = kill_all_with(entry) ? 0 : quiet + 1;
}

}  // namespace blocksmith::store
