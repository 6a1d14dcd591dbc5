#include "support/testing.hpp"

#include "system/process.hpp"
#include "system/signals.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Command shell(const std::string& script) {
    return {.arguments = {"bash", "-c", script}, .environment = {{"PATH", "/usr/bin:/bin"}}};
}

/// Runs `work` in a copy of this process, since interruptions and terminals cannot be undone.
bool holds_in_own_process(const std::function<bool()>& work) {
    const pid_t pid = fork();
    if (pid == 0) {
        alarm(60);
        bool holds = false;
        catch_error([&] { holds = work(); });
        _exit(holds ? 0 : 1);
    }
    int status = -1;
    waitpid(pid, &status, 0);
    return status == 0;
}

bool is_running(std::string_view pid) {
    const auto status = try_read_file("/proc/" + std::string(trim(pid)) + "/stat");
    return status && !contains(*status, ") Z");
}

bool ends_soon(std::string_view pid) {
    for (int tries = 0; tries < 2000 && is_running(pid); ++tries) usleep(10'000);
    return !is_running(pid);
}

}  // namespace

TEST_CASE("a command gets its input and directory and environment") {
    const TemporaryDirectory folder;
    write_file(folder / "tool", "#!/bin/sh\ncat; echo $GREETING$HOME >&2; exit 3\n", 0755);
    Command command{{"./tool"}, {{"GREETING", "hi"}, {"PATH", "/usr/bin:/bin"}}, folder.path()};
    command.input = std::string(300'000, 'x');
    const Captured captured = capture_command(command);
    CHECK(captured.output == command.input);
    CHECK(captured.errors == "hi\n");
    CHECK(captured.exit.describe() == "exited with status 3");
    CHECK(capture_command(command, 10).output == "xxxxxxxxxx");
    CHECK(capture_command(command, 10).truncated);

    command.arguments = {"true"};
    CHECK(capture_command(command).exit.ok());
}

TEST_CASE("errors join the output in order and a signal is named") {
    std::string output;
    const Exit exit =
        run_command(shell("echo a; echo b >&2; echo c; kill -KILL $$"), [&](auto text) { output += text; });
    CHECK(output == "a\nb\nc\n");
    CHECK(exit.code == 137);
    CHECK(exit.describe() == "was killed by SIGKILL");
}

TEST_CASE("a command that cannot start says why and leaves no zombie") {
    const TemporaryDirectory folder;
    write_file(folder / "script", "#!/no/such/shell\n", 0755);
    Command misplaced = shell("true");
    misplaced.directory = folder / "gone";
    CHECK_THAT(error_of([] { capture_command({{"no-such-tool"}}); }).message, has("not on the PATH"));
    CHECK_THAT(error_of([&] { capture_command({{folder / "script"}}); }).render(), has("interpreter"));
    CHECK_THAT(error_of([&] { capture_command(misplaced); }).message, has("gone: No such file"));
    CHECK_THAT(error_of([] { capture_command(shell(std::string("a\0b", 3))); }).message, has("NUL"));
    CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
}

TEST_CASE("a child gets only the descriptors meant for it and default signals") {
    const Descriptor stray(fcntl(STDERR_FILENO, F_DUPFD, 20));
    const Descriptor kept(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 30));
    Command command = shell("ls /proc/$$/fd; true");
    command.descriptors = {kept.get()};
    CHECK(capture_command(command).output == "0\n1\n2\n30\n");

    CHECK(holds_in_own_process([] {
        signal(SIGPIPE, SIG_IGN);
        signal(SIGCHLD, SIG_IGN);
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, nullptr);
        // Only signals 1 to 31 count: the C library keeps the next two for itself.
        const auto seen =
            capture_command({{"grep", "-cE", "^Sig(Blk|Ign):.*00000000$|^SigIgn:.*80000000$", "/proc/self/status"},
                             shell("").environment});
        return seen.exit.ok() && seen.output == "2\n";
    }));
}

TEST_CASE("a daemon that keeps the pipe does not hold the command up") {
    const Captured captured = capture_command(shell("sleep 100 & echo $!"));
    CHECK(is_running(captured.output));
    kill(std::stoi(captured.output), SIGKILL);
}

TEST_CASE("the whole group ends on a time-out and when a sink throws") {
    Command command = shell("sleep 100 & echo $!; wait");
    std::string pid;
    const auto fail = [&](std::string_view text) {
        pid = text;
        throw Error::failure("disk full");
    };
    CHECK(error_of([&] { run_command(command, fail); }).message == "disk full");
    CHECK(ends_soon(pid));

    command = shell("trap '' TERM; sleep 100 & echo $!; wait");
    command.time_limit_seconds = 0.5;
    const Captured captured = capture_command(command);
    CHECK(captured.exit.describe() == "ran out of time");
    CHECK((captured.output.empty() || ends_soon(captured.output)));
}

TEST_CASE("threads run commands side by side without leaking") {
    const std::size_t before = list_directory("/proc/self/fd").size();
    std::atomic<int> right = 0;
    std::vector<std::thread> threads(6);
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (int run = 0; run < 10; ++run)
                right += capture_command(shell("ls /proc/$$/fd; :")).output == "0\n1\n2\n";
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(right == 60);
    CHECK(list_directory("/proc/self/fd").size() == before);
}

TEST_CASE("a terminal stops no child") {
    CHECK(holds_in_own_process([] {
        const int master = posix_openpt(O_RDWR);
        if (setsid() < 0 || grantpt(master) != 0 || unlockpt(master) != 0) return false;
        const int terminal = open(ptsname(master), O_RDWR);
        dup2(terminal, STDERR_FILENO);
        if (!capture_command(shell("stty -F " + std::string(ptsname(master)) + " tostop")).exit.ok()) return false;
        Peer writer(shell("echo text"));
        return writer.finish().ok() && capture_command(shell("read -r line </dev/tty")).exit.code == 1;
    }));
}

TEST_CASE("an interruption ends commands and is passed on to peers") {
    CHECK(holds_in_own_process([] {
        catch_interruptions();
        Peer peer(shell("trap 'echo cleaned >&3; kill $!; exit 1' TERM; sleep 100 & echo ready >&3; wait"));
        if (peer.receive() != "ready") return false;
        const auto error = catch_error([] { capture_command(shell("kill -TERM $PPID; sleep 100")); });
        Command cleanup = shell("true");
        cleanup.is_cleanup = true;
        return error && error->message == "interrupted by SIGTERM" && peer.receive() == "cleaned" &&
               peer.finish().code == 1 && capture_command(cleanup).exit.ok();
    }));
}

TEST_CASE("daemons are found and ended") {
    CHECK(holds_in_own_process([] {
        adopt_orphans();
        const std::string pid = capture_command(shell("setsid sleep 100 & echo $!")).output;
        const bool survived = is_running(pid);
        end_descendants();
        return survived && !path_exists("/proc/" + std::string(trim(pid)));
    }));
}

TEST_CASE("a peer talks in lines and outlives the thread that started it") {
    std::optional<Peer> peer;
    std::thread([&] { peer.emplace(shell("read -r a <&3; read -r <&3; printf '%s\\nhalf' $a >&3; exit 4")); }).join();
    const std::string line(100'000, 'x');
    CHECK(peer->send(line));
    CHECK(peer->receive([&] { peer->send("we are idle: go on"); }) == line);
    CHECK_FALSE(peer->receive());
    CHECK(peer->finish().code == 4);
    CHECK_FALSE(peer->send("anyone?"));
}

TEST_CASE("a peer ends with its parent") {
    const TemporaryDirectory folder;
    holds_in_own_process([&] {
        Peer peer(shell("echo $$ >&3; exec sleep 100"));
        write_file(folder / "pid", peer.receive().value_or(""));
        return raise(SIGKILL) == 0;
    });
    CHECK(ends_soon(read_file(folder / "pid")));
}

TEST_CASE("the link to the parent is descriptor 3") {
    CHECK(holds_in_own_process([] {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return false;
        Descriptor parent(fcntl(ends[1], F_DUPFD, 10));
        close(ends[1]);
        dup2(ends[0], 3);
        ParentLink link;
        write_all(parent.get(), "one\ntwo\n", "the link");
        const bool could_send = link.send("hello");
        const bool received = link.receive() == "one" && link.receive() == "two";
        parent = Descriptor();
        return could_send && received && !link.receive() && !link.send("gone");
    }));
}
