// The only file that includes Boost, which is slow to compile: keep it free of our other headers.

#include "system/launch.hpp"

// Boost.Process 1.81 uses these without including them.
#include <boost/optional.hpp>
#include <boost/type_traits/decay.hpp>
#include <boost/type_traits/is_convertible.hpp>
#include <utility>

#define BOOST_PROCESS_USE_STD_FS
#include <boost/asio/io_context.hpp>
#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <boost/process/v2/process.hpp>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace blocksmith {
namespace {

namespace process = boost::process::v2;

/// No handler of ours may run in the child, which shares our memory until it execs.
class BlockedSignals {
public:
    BlockedSignals() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before_);
    }
    ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

void reset_signals() {
    for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
}

// A background group is stopped when it reads its terminal. setsid() would avoid that too, but a new session has a
// scheduling group of its own, which escapes `nice`.
void leave_terminal() {
    const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0) return;
    ioctl(terminal, TIOCNOTTY);
    close(terminal);
}

bool redirect(std::vector<Launch::Redirection>& redirections) {
    int highest = 0;
    for (const auto& redirection : redirections) highest = std::max(highest, redirection.theirs);
    // Moved out of the way first, since one's number may be another's target.
    for (auto& redirection : redirections) redirection.ours = fcntl(redirection.ours, F_DUPFD_CLOEXEC, highest + 1);
    // Boost closes only what lies above the highest.
    for (int number = 0; number < highest; ++number) close(number);
    for (const auto& redirection : redirections) {
        if (dup2(redirection.ours, redirection.theirs) < 0) return false;
    }
    return true;
}

/// A Boost.Process initialiser. Both functions run in the child.
struct ChildSetup {
    Launch request;
    pid_t parent = getpid();
    volatile int error = 0;

    template <class... Ignored>
    process::error_code on_exec_setup(Ignored&&...) {
        if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent) give_up();
        leave_terminal();
        if (!redirect(request.redirections) || (*request.directory && chdir(request.directory) != 0)) give_up();
        reset_signals();
        return {};
    }

    // Boost would call exit(), which runs our destructors.
    template <class... Ignored>
    void on_exec_error(Ignored&&...) {
        give_up();
    }

    [[noreturn]] void give_up() {
        error = errno;
        _exit(127);
    }
};

}  // namespace

Launched launch(const Launch& request) {
    process::posix::vfork_launcher launcher;
    launcher.env = request.environment;
    for (const auto& redirection : request.redirections) launcher.fd_whitelist.push_back(redirection.theirs);

    const BlockedSignals blocked;
    ChildSetup setup{request};
    process::error_code error;
    try {
        boost::asio::io_context context;
        launcher(context.get_executor(), error, process::filesystem::path(request.program), request.arguments, setup)
            .detach();
    } catch (const boost::system::system_error& failure) {
        // On kernels before 5.3 Boost cannot make its handle for a running child. We do not need one.
        if (launcher.pid < 0) error = failure.code();
    }
    if (setup.error == 0) return {launcher.pid, error.value()};
    waitpid(launcher.pid, nullptr, 0);
    return {-1, setup.error};
}

}  // namespace blocksmith
