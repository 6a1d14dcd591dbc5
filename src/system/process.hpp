#pragma once

#include "system/environment.hpp"
#include "system/files.hpp"

#include <memory>

namespace blocksmith {

using OutputSink = std::function<void(std::string_view)>;

struct Command {
    Strings arguments;              ///< the first is looked for on the PATH of `environment`
    Environment environment;        ///< the child's whole environment
    std::string directory;          ///< empty: ours
    std::string input;              ///< standard input; empty: /dev/null
    double time_limit_seconds = 0;  ///< 0: none
    std::vector<int> descriptors;   ///< ours, from 4 up, that the child keeps under their numbers; it gets no others
    bool is_cleanup = false;        ///< it runs to its end although we are interrupted
    /// Asked about ten times a second. If it says so, the command is ended as by its time limit.
    std::function<bool()> is_overdue;
};

struct Exit {
    int code = 0;    ///< 128 + signal after a signal, as a shell has it
    int signal = 0;  ///< the signal that ended it, or 0
    bool timed_out = false;

    bool ok() const { return code == 0 && !timed_out; }
    /// "exited with status 2", "was killed by SIGSEGV", "ran out of time"
    std::string describe() const;
};

/// Runs the command in a process group of its own and streams its output; without `errors`, standard error joins
/// `output`. It returns when the command exits, even if a daemon keeps the pipe open. The group is ended on a time-out,
/// on an interruption (which throws) and when a sink throws. Throws Error if the command cannot start.
/// The command has no controlling terminal, so a prompt for a password fails instead of waiting.
Exit run_command(const Command& command, const OutputSink& output, const OutputSink& errors = {});

struct Captured {
    Exit exit;
    std::string output;
    std::string errors;
    bool truncated = false;  ///< more than the limit was printed; the start is kept
};

/// For commands that print little.
Captured capture_command(const Command& command, std::size_t limit = 1 << 20);

/// A child of ours that we talk to in lines over a socket, its descriptor 3. It gets SIGTERM when we die.
/// What it prints goes to our standard error.
class Peer {
public:
    explicit Peer(const Command& command);
    /// Ends the child if it still runs, and waits for it.
    ~Peer();

    int id() const;
    /// False if the child is gone.
    bool send(std::string_view line);
    /// The next line; nothing once the child has closed its end. `idle` is called about five times a second while
    /// waiting. An interruption is passed on to the child as SIGTERM, and reading goes on, so that it can clean up.
    std::optional<std::string> receive(const std::function<void()>& idle = {});
    /// Closes our end and waits.
    Exit finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

class LineSocket;

/// The child's end of a Peer. Its own children do not inherit it.
class ParentLink {
public:
    ParentLink();
    ~ParentLink();
    /// False if the parent is gone.
    bool send(std::string_view line);
    std::optional<std::string> receive();

private:
    std::unique_ptr<LineSocket> socket_;
};

}  // namespace blocksmith
