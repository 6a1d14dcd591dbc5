#include "store/stragglers.hpp"

#include "system/clock.hpp"
#include "system/files.hpp"
#include "system/syscall_numbers.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <random>

namespace blocksmith::store {
namespace {

std::string file_of(const std::string& process, const char* name) {
    return try_read_file("/proc/" + process + "/" + name).value_or("");
}

/// With its start time, since ids are used again. Empty once it has begun to end, which is before it loses its locks.
std::string process_identity(const std::string& process) {
    constexpr std::size_t start_time = 19;  // counted from the field after the name, which may hold anything
    const std::string status = file_of(process, "stat");
    const Strings fields = split_words(status.substr(status.rfind(')') + 1));
    return fields.size() > start_time && !file_of(process, "cmdline").empty() ? process + "-" + fields[start_time] : "";
}

// A process that has ended has no environment.
bool carries(const std::string& process, const std::string& mark) {
    return contains('\0' + file_of(process, "environ"), '\0' + std::string(mark_variable) + "=" + mark + '\0');
}

// Through a descriptor, the signal cannot reach another process that has been given the id meanwhile.
bool kill_if_marked(pid_t pid, const std::string& mark) {
    const std::string process = std::to_string(pid);
    if (!carries(process, mark)) return false;
    const Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
    if (!carries(process, mark)) return false;
    return (handle && syscall(SYS_pidfd_send_signal, handle.get(), SIGKILL, nullptr, 0) == 0) ||
           ((!handle || errno != ESRCH) && kill(pid, SIGKILL) == 0);
}

bool kill_all_with(const std::string& mark) {
    bool found = false;
    for (const std::string& name : list_directory("/proc")) {
        const auto pid = parse_integer(name);
        if (pid && *pid != getpid()) found = kill_if_marked(static_cast<pid_t>(*pid), mark) || found;
    }
    return found;
}

}  // namespace

const std::string& process_mark() {
    static const std::string mark = [] {
        std::random_device random;
        return process_identity(std::to_string(getpid())) + "-" + std::to_string(random()) + "-" +
               std::to_string(random());
    }();
    return mark;
}

bool is_running(const std::string& mark) {
    const std::string worker = process_identity(mark.substr(0, mark.find('-')));
    return !worker.empty() && mark.starts_with(worker + "-");
}

void end_stragglers(const std::string& mark) {
    if (mark.empty() || mark == process_mark()) return;
    // A lock file may be free while its worker lives: it was copied with its tree, or the file system lost the lock.
    if (is_running(mark)) return;
    // One look can miss a child that is born during it. A process that hangs in a file system never goes.
    const Deadline end = Deadline::in(10);
    for (int quiet = 0; quiet < 2 && !end.has_passed(); poll(nullptr, 0, 10))
        quiet = kill_all_with(mark) ? 0 : quiet + 1;
}

}  // namespace blocksmith::store
