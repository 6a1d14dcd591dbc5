#include "system/signals.hpp"

#include "system/child.hpp"
#include "system/clock.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>
#include <set>
#include <utility>

namespace blocksmith {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<int> received_signal = 0;
std::atomic<int> wake_up = -1;

void note_interruption(int signal) {
    const int saved = errno;
    int none = 0;
    received_signal.compare_exchange_strong(none, signal);
    eventfd_write(wake_up, 1);
    errno = saved;
}

/// Reaps on the way, since a zombie would count as a child.
bool has_children() {
    pid_t reaped = 1;
    while (reaped > 0) reaped = waitpid(-1, nullptr, WNOHANG);
    return reaped == 0;
}

using ProcessTree = std::map<std::int64_t, std::vector<pid_t>>;

ProcessTree children_by_parent() {
    ProcessTree children;
    for (const std::string& name : list_directory("/proc")) {
        const auto pid = parse_integer(name);
        const auto status = pid ? try_read_file("/proc/" + name + "/stat") : std::nullopt;
        if (!status) continue;
        // "pid (name) state parent ...", where the name may hold anything.
        const Strings fields = split_words(std::string_view(*status).substr(status->rfind(')') + 1, 32));
        if (fields.size() >= 2) children[parse_integer(fields[1]).value_or(0)].push_back(static_cast<pid_t>(*pid));
    }
    return children;
}

std::vector<pid_t> descendants(ProcessTree children) {
    std::vector<pid_t> found = std::move(children[getpid()]);
    for (std::size_t index = 0; index < found.size(); ++index) append(found, std::exchange(children[found[index]], {}));
    return found;
}

/// Signals each process once, also those born meanwhile, until none is left or the time is up.
void signal_all(const std::function<std::vector<pid_t>()>& remaining, int signal, Deadline deadline) {
    std::set<pid_t> signalled;
    for (int pause = 1; !deadline.has_passed(); pause = std::min(2 * pause, 100)) {
        const std::vector<pid_t> processes = remaining();
        if (processes.empty()) return;
        for (const pid_t pid : processes) {
            if (!signalled.insert(pid).second) continue;
            kill(pid, signal);
            kill(pid, SIGCONT);
        }
        poll(nullptr, 0, pause);
    }
}

void end_all(const std::function<std::vector<pid_t>()>& remaining) {
    signal_all(remaining, SIGTERM, Deadline::in(3));
    // A process that hangs in a file system survives even this.
    signal_all(remaining, SIGKILL, Deadline::in(10));
}

}  // namespace

void catch_interruptions() {
    if (wake_up < 0) wake_up = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wake_up < 0) throw Error::from_errno("prepare for signals", errno);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        sigaction(signal, nullptr, &action);
        if (action.sa_handler == SIG_IGN && signal != SIGTERM) continue;
        action = {};
        action.sa_handler = note_interruption;
        action.sa_flags = SA_RESTART;
        sigaction(signal, &action, nullptr);
    }
}

int interruption() {
    return received_signal;
}

void throw_if_interrupted() {
    const int signal = interruption();
    if (signal == 0) return;
    const std::string name = signal == SIGINT ? "SIGINT" : signal == SIGHUP ? "SIGHUP" : "SIGTERM";
    throw Error::failure("interrupted by " + name);
}

int interruption_descriptor() {
    return wake_up;
}

void sleep_interruptibly(double seconds) {
    pollfd watched{interruption_descriptor(), POLLIN, 0};
    for (const Deadline end = Deadline::in(seconds); !end.has_passed() && interruption() == 0;) {
        poll(&watched, 1, end.milliseconds());
    }
    throw_if_interrupted();
}

void adopt_orphans() {
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) throw Error::from_errno("adopt orphaned processes", errno);
}

void end_descendants(int spared) {
    end_all([spared] {
        std::vector<pid_t> found = has_children() ? descendants(children_by_parent()) : std::vector<pid_t>();
        std::erase(found, spared);
        return found;
    });
}

Orphans::Orphans() {
    siginfo_t any{};
    if (waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) == 0) spared_ = children_by_parent()[getpid()];
}

void Orphans::end() const {
    end_all([&] {
        ProcessTree tree;
        with_own_children([&](const std::set<int>& own) {
            tree = children_by_parent();
            std::erase_if(tree[getpid()], [&](pid_t child) { return own.contains(child) || contains(spared_, child); });
            // These still count for this round, since their children may have come to us after the look.
            for (const pid_t orphan : tree[getpid()]) waitpid(orphan, nullptr, WNOHANG);
        });
        return descendants(std::move(tree));
    });
}

}  // namespace blocksmith
