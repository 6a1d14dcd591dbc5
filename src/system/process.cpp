#include "system/process.hpp"

#include "system/child.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace blocksmith {
namespace {

constexpr double seconds_to_clean_up = 3;

std::string signal_name(int signal) {
    static constexpr std::pair<int, const char*> names[] = {
        {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},   {SIGTRAP, "SIGTRAP"},
        {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGKILL, "SIGKILL"}, {SIGSEGV, "SIGSEGV"},
        {SIGPIPE, "SIGPIPE"}, {SIGALRM, "SIGALRM"}, {SIGTERM, "SIGTERM"}, {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}};
    for (const auto& [number, name] : names) {
        if (number == signal) return name;
    }
    return "signal " + std::to_string(signal);
}

/// A pipe from the child to a sink.
struct Stream {
    Descriptor ours;
    Descriptor theirs;

    void open() {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error::from_errno("create a pipe", errno);
        ours = Descriptor(ends[0]);
        theirs = Descriptor(ends[1]);
        fcntl(ours.get(), F_SETFL, O_NONBLOCK);
    }

    /// Reads once, without waiting, and returns how much came.
    std::size_t forward(const OutputSink& sink) {
        if (!ours) return 0;
        std::array<char, 65536> buffer;
        const ssize_t count = read(ours.get(), buffer.data(), buffer.size());
        if (count == 0) ours = Descriptor();
        if (count <= 0) return 0;
        if (sink) sink({buffer.data(), static_cast<std::size_t>(count)});
        return count;
    }

    /// Only what is in the pipe by now, since a daemon may go on writing for ever.
    void forward_rest(const OutputSink& sink) {
        int waiting = 0;
        if (ours) ioctl(ours.get(), FIONREAD, &waiting);
        for (std::size_t done = 0, count = 1; count > 0 && done < static_cast<std::size_t>(waiting); done += count) {
            count = forward(sink);
        }
    }
};

// The pipes close when the last of the group has gone, so they tell how long its clean-up takes.
void end_group(const Child& child, Stream& out, Stream& err, const OutputSink& output, const OutputSink& errors) {
    child.signal_group(SIGTERM);
    child.signal_group(SIGCONT);
    const Deadline patience = Deadline::in(seconds_to_clean_up);
    while ((out.ours || err.ours || !child.has_exited()) && !patience.has_passed()) {
        std::array<pollfd, 2> watched{{{out.ours.get(), POLLIN, 0}, {err.ours.get(), POLLIN, 0}}};
        poll(watched.data(), watched.size(), 5);
        out.forward(output);
        err.forward(errors);
    }
    child.signal_group(SIGKILL);
}

}  // namespace

std::string Exit::describe() const {
    if (timed_out) return "ran out of time";
    return signal != 0 ? "was killed by " + signal_name(signal) : "exited with status " + std::to_string(code);
}

Exit run_command(const Command& command, const OutputSink& output, const OutputSink& errors) {
    if (!command.is_cleanup) throw_if_interrupted();
    Stream out;
    Stream err;
    out.open();
    if (errors) err.open();
    Child child(command, out.theirs.get(), (errors ? err : out).theirs.get());
    out.theirs = Descriptor();
    err.theirs = Descriptor();

    const int interruptions = command.is_cleanup ? -1 : interruption_descriptor();
    bool timed_out = false;
    try {
        while (!child.has_exited() && !timed_out) {
            const Deadline next_question = Deadline::in(child.time_limit().milliseconds(100) / 1000.0);
            child.sleep({out.ours.get(), err.ours.get(), interruptions},
                        command.is_overdue ? next_question : child.time_limit());
            out.forward(output);
            err.forward(errors);
            if (!command.is_cleanup) throw_if_interrupted();
            timed_out = !child.has_exited() &&
                        (child.time_limit().has_passed() || (command.is_overdue && command.is_overdue()));
        }
        if (timed_out) end_group(child, out, err, output, errors);
        out.forward_rest(output);
        err.forward_rest(errors);
    } catch (...) {
        end_group(child, out, err, {}, {});
        throw;
    }
    Exit exit = child.wait();
    exit.timed_out = timed_out;
    return exit;
}

Captured capture_command(const Command& command, std::size_t limit) {
    Captured captured;
    const auto keep_in = [&](std::string& kept) {
        return [&captured, &kept, limit](std::string_view chunk) {
            if (chunk.size() > limit - kept.size()) captured.truncated = true;
            kept += chunk.substr(0, limit - kept.size());
        };
    };
    captured.exit = run_command(command, keep_in(captured.output), keep_in(captured.errors));
    return captured;
}

}  // namespace blocksmith
