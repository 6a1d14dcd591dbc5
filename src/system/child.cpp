#include "system/child.hpp"

#include "system/error.hpp"
#include "system/launch.hpp"
#include "system/syscall_numbers.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <mutex>

namespace blocksmith {
namespace {

// Those that are started and not yet waited for. The kernel has one list of children a process.
struct OwnChildren {
    std::mutex mutex;  ///< also held while one is started, so that none is ever taken for an orphan
    std::set<int> ids;
};

OwnChildren& own_children() {
    static OwnChildren children;
    return children;
}

bool adopts_orphans() {
    int adopts = 0;
    return prctl(PR_GET_CHILD_SUBREAPER, &adopts) == 0 && adopts != 0;
}

// A daemon that we adopted stays a zombie unless we reap it, and `bazel shutdown` waits until its server is gone.
void reap_orphans() {
    const std::lock_guard lock(own_children().mutex);
    for (siginfo_t ended{}; waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0; ended = {}) {
        if (ended.si_pid == 0 || own_children().ids.contains(ended.si_pid)) return;
        waitpid(ended.si_pid, nullptr, WNOHANG);
    }
}

std::string program_of(const Command& command) {
    if (command.arguments.empty()) throw Error::input("cannot run an empty command");
    const std::string& name = command.arguments.front();
    if (contains(name, "/")) return name;
    if (const auto found = find_program(name, command.environment)) {
        return found->starts_with('/') ? *found : absolute_path(*found);
    }
    throw Error::failure("cannot run " + name + ": it is not on the PATH")
        .with_context("PATH=" + value_of(command.environment, "PATH"));
}

std::vector<const char*> pointers_to(const Strings& texts, const std::string& program) {
    std::vector<const char*> pointers;
    for (const std::string& text : texts) {
        if (text.find('\0') != std::string::npos) {
            throw Error::input("cannot run " + program + ": an argument or variable contains a NUL byte");
        }
        pointers.push_back(text.c_str());
    }
    pointers.push_back(nullptr);
    return pointers;
}

// A file in memory, unlike a pipe, can neither block us nor raise SIGPIPE.
Descriptor input_of(const Command& command) {
    if (command.input.empty()) return open_file("/dev/null", O_RDONLY);
    Descriptor file(memfd_create("input", MFD_CLOEXEC));
    if (!file) throw Error::from_errno("prepare a command's input", errno);
    write_all(file.get(), command.input, "a command's input");
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

// If whoever started us ignored SIGCHLD, the kernel would throw exit statuses away.
void keep_exit_statuses() {
    struct sigaction action {};
    sigaction(SIGCHLD, nullptr, &action);
    if (action.sa_handler == SIG_IGN) signal(SIGCHLD, SIG_DFL);
}

// A program that was just written is busy while another thread's child, not yet exec'd, has it open.
Launched launch_when_free(const Launch& request) {
    for (int pause = 1;; pause *= 2) {
        std::unique_lock lock(own_children().mutex);
        const Launched launched = launch(request);
        if (launched.error == 0) own_children().ids.insert(launched.pid);
        lock.unlock();
        if (launched.error != ETXTBSY || pause > 500) return launched;
        poll(nullptr, 0, pause);
    }
}

Error launch_error(const Command& command, const std::string& program, int cause) {
    const bool is_misplaced = !command.directory.empty() && !is_directory(command.directory);
    Error error = Error::from_errno("run " + program + (is_misplaced ? " in " + command.directory : ""), cause);
    if (cause == ENOENT && !is_misplaced && is_file(join_path(command.directory, program))) {
        error.context.emplace_back("the file exists, but the interpreter that it names does not");
    }
    return error;
}

}  // namespace

void with_own_children(const std::function<void(const std::set<int>& ids)>& look) {
    const std::lock_guard lock(own_children().mutex);
    look(own_children().ids);
}

Child::Child(const Command& command, int output, int errors, int link)
    : time_limit_(command.time_limit_seconds > 0 ? Deadline::in(command.time_limit_seconds) : Deadline::never()) {
    const std::string program = program_of(command);
    Strings variables;
    for (const auto& [name, value] : command.environment) variables.emplace_back(name).append("=").append(value);
    auto arguments = pointers_to(command.arguments, program);
    auto environment = pointers_to(variables, program);
    const Descriptor input = input_of(command);

    Launch request{program.c_str(), arguments.data(), environment.data(), command.directory.c_str()};
    request.redirections = {{input.get(), 0}, {output, 1}, {errors, 2}};
    for (const int kept : command.descriptors) request.redirections.push_back({kept, kept});
    if (link >= 0) request.redirections.push_back({link, 3});

    keep_exit_statuses();
    const Launched launched = launch_when_free(request);
    if (launched.error != 0) throw launch_error(command, program, launched.error);
    pid_ = launched.pid;
    exit_notice_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
}

Child::~Child() {
    signal_group(SIGKILL);
    wait();
}

bool Child::has_exited() const {
    siginfo_t status{};
    return exit_ || waitid(P_PID, pid_, &status, WEXITED | WNOHANG | WNOWAIT) != 0 || status.si_pid != 0;
}

void Child::sleep(const std::vector<int>& descriptors, Deadline deadline) const {
    std::vector<pollfd> watched{{exit_notice_.get(), POLLIN, 0}};
    for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
    // Kernels before 5.3 give no notice, so there we look often. None gives notice of an orphan.
    const bool adopts = adopts_orphans();
    poll(watched.data(), watched.size(),
         exit_notice_ && !adopts ? deadline.milliseconds() : deadline.milliseconds(exit_notice_ ? 200 : 2));
    if (adopts) reap_orphans();
}

void Child::signal(int number) const {
    if (!exit_) kill(pid_, number);
}

void Child::signal_group(int number) const {
    if (!exit_) kill(-pid_, number);
}

Exit Child::wait() {
    if (exit_) return *exit_;
    int status = 0;
    pid_t reaped = 0;
    do {
        reaped = waitpid(pid_, &status, 0);
    } while (reaped < 0 && errno == EINTR);
    {
        const std::lock_guard lock(own_children().mutex);
        own_children().ids.erase(pid_);
    }
    // If end_descendants() reaped it, it was ended.
    const int signal = reaped < 0 ? SIGTERM : WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    exit_ = Exit{.code = signal != 0 ? 128 + signal : WEXITSTATUS(status), .signal = signal};
    return *exit_;
}

}  // namespace blocksmith
