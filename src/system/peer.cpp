#include "system/child.hpp"
#include "system/error.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <future>
#include <thread>
#include <utility>

namespace blocksmith {
namespace {

constexpr int link_descriptor = 3;
constexpr double idle_seconds = 0.2;
// Long enough to put an old install back.
constexpr double seconds_for_a_peer_to_end = 60;

}  // namespace

class LineSocket {
public:
    explicit LineSocket(int number = -1) : socket_(number) {}

    int descriptor() const { return socket_.get(); }
    bool has_ended() const { return ended_ || !socket_; }

    bool send(std::string_view line) const {
        std::string whole;
        whole.reserve(line.size() + 1);
        whole.append(line) += '\n';
        for (std::string_view rest = whole; !rest.empty();) {
            const ssize_t count = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
            if (count < 0 && errno != EINTR) return false;
            if (count > 0) rest.remove_prefix(count);
        }
        return true;
    }

    /// Whether anything came.
    bool fill(int flags) {
        std::array<char, 65536> chunk;
        const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), flags);
        if (count > 0) buffer_.append(chunk.data(), count);
        ended_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
        return count > 0;
    }

    /// A line without its end is never handed out: its writer died in the middle.
    std::optional<std::string> take_line() {
        const std::size_t end = buffer_.find('\n', searched_);
        searched_ = end == std::string::npos ? buffer_.size() : 0;
        if (end == std::string::npos) return std::nullopt;
        std::string line = buffer_.substr(0, end);
        buffer_.erase(0, end + 1);
        return line;
    }

private:
    Descriptor socket_;
    std::string buffer_;
    std::size_t searched_ = 0;
    bool ended_ = false;
};

/// The kernel signals a child when the thread that started it ends, and a pool's threads come and go.
/// This runs `work` on a thread that lasts as long as the object.
class LastingThread {
public:
    void run(const std::function<void()>& work) {
        // The main thread lasts, and a process that has only that one must stay so to enter a namespace.
        if (syscall(SYS_gettid) == getpid()) return work();
        std::packaged_task<void()> task(work);
        auto done = task.get_future();
        thread_ = std::thread([task = std::move(task), released = release_.get_future()]() mutable {
            task();
            released.wait();
        });
        done.get();
    }

    ~LastingThread() {
        if (!thread_.joinable()) return;
        release_.set_value();
        thread_.join();
    }

private:
    std::promise<void> release_;
    std::thread thread_;
};

struct Peer::State {
    LastingThread parent;
    std::optional<Child> child;
    LineSocket socket;
    bool is_cleanup = false;
    bool asked_to_end = false;
    bool timed_out = false;
    Deadline next_idle = Deadline::in(idle_seconds);
    Deadline patience = Deadline::never();

    void ask_to_end() {
        if (std::exchange(asked_to_end, true)) return;
        child->signal(SIGTERM);
        child->signal(SIGCONT);
        patience = Deadline::in(seconds_for_a_peer_to_end);
    }

    void supervise() {
        if (!asked_to_end && child->time_limit().has_passed() && !child->has_exited()) timed_out = true;
        if (timed_out || (interruption() != 0 && !is_cleanup)) ask_to_end();
        if (patience.has_passed()) child->signal_group(SIGKILL);
    }

    void sleep(Deadline deadline) const {
        child->sleep({socket.descriptor(), asked_to_end || is_cleanup ? -1 : interruption_descriptor()}, deadline);
    }
};

Peer::Peer(const Command& command) : state_(std::make_unique<State>()) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Error::from_errno("create a socket", errno);
    }
    state_->socket = LineSocket(ends[0]);
    state_->is_cleanup = command.is_cleanup;
    const Descriptor theirs(ends[1]);
    state_->parent.run([&] { state_->child.emplace(command, STDERR_FILENO, STDERR_FILENO, theirs.get()); });
}

Peer::~Peer() {
    state_->ask_to_end();
    finish();
}

int Peer::id() const {
    return state_->child->id();
}

bool Peer::send(std::string_view line) {
    return state_->socket.send(line);
}

std::optional<std::string> Peer::receive(const std::function<void()>& idle) {
    State& state = *state_;
    while (true) {
        state.supervise();
        if (auto line = state.socket.take_line()) return line;
        if (state.socket.has_ended()) return std::nullopt;
        // Asked before reading, so that its last words are not missed. What it left running may hold its end open.
        const bool has_exited = state.child->has_exited();
        if (state.socket.fill(MSG_DONTWAIT)) continue;
        if (has_exited) return std::nullopt;
        if (state.next_idle.has_passed()) {
            state.next_idle = Deadline::in(idle_seconds);
            if (idle) idle();
        }
        state.sleep(state.next_idle);
    }
}

Exit Peer::finish() {
    State& state = *state_;
    state.socket = LineSocket();
    while (!state.child->has_exited()) {
        state.supervise();
        state.sleep(Deadline::in(idle_seconds));
    }
    Exit exit = state.child->wait();
    exit.timed_out = state.timed_out;
    return exit;
}

ParentLink::ParentLink() {
    int type = 0;
    socklen_t size = sizeof type;
    if (getsockopt(link_descriptor, SOL_SOCKET, SO_TYPE, &type, &size) != 0) {
        throw Error::input("this command is for Blocksmith's own use: descriptor 3 is not a socket");
    }
    fcntl(link_descriptor, F_SETFD, FD_CLOEXEC);
    socket_ = std::make_unique<LineSocket>(link_descriptor);
}

ParentLink::~ParentLink() = default;

bool ParentLink::send(std::string_view line) {
    return socket_->send(line);
}

std::optional<std::string> ParentLink::receive() {
    while (true) {
        if (auto line = socket_->take_line()) return line;
        if (socket_->has_ended()) return std::nullopt;
        socket_->fill(0);
    }
}

}  // namespace blocksmith
