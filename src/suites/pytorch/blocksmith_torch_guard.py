"""Keeps one test file going: ends a test that hangs, and starts the file again after that or a crash.

The process that run_test.py has started forks before it has imported anything. The child goes on to run the file, and
the parent stays here.
"""

import os
import signal
import sys
import time
from typing import Dict, List, NoReturn, Optional

from blocksmith_torch_log import FAILURES, RESULTS, Choice, Event, Log

ENDINGS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
AWAITED = ENDINGS | {signal.SIGCHLD}
SHOW_STACKS = signal.SIGRTMAX - 1
PR_SET_CHILD_SUBREAPER = 36


def end_descendants() -> None:
    """Also those whose parents are gone: they would keep ports and GPUs from later tests."""
    children: Dict[int, List[int]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/stat", "rb") as status:
                children.setdefault(int(status.read().rpartition(b")")[2].split()[1]), []).append(int(pid))
        except (OSError, IndexError):
            continue
    found = children.get(os.getpid(), [])
    for descendant in found:
        found += children.get(descendant, [])
        try:
            os.kill(descendant, signal.SIGKILL)
        except OSError:
            continue


def describe(status: int) -> str:
    if os.WIFEXITED(status):
        return f"exit status {os.WEXITSTATUS(status)}"
    number = os.WTERMSIG(status)
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")


class Attempt:
    """One process that runs the file."""

    def __init__(self, log: Log, child: int) -> None:
        self.log, self.child = log, child
        self.events: List[Event] = []
        self.running: Dict[int, str] = {}  # by process: with --subprocess, each test has its own, and its own guard
        self.since = time.monotonic()
        self.status = 0
        self.has_hung = False

    def read(self) -> None:
        for event in self.log.news():
            self.events.append(event)
            if event["event"] == "started":
                self.running[event["pid"]] = event["test"]
            elif event["event"] in RESULTS + ("attempt",):
                self.running = {pid: test for pid, test in self.running.items() if test != event["test"]}
            if event["pid"] == self.child or self.child not in self.running:
                self.since = time.monotonic()

    def has_ended(self) -> bool:
        while True:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid in (0, self.child):
                self.status = status
                return pid == self.child

    def wait(self, time_limit: float) -> None:
        """The limit also holds for the time outside the tests, such as an import."""
        while not self.has_ended():
            received = signal.sigtimedwait(AWAITED, 0.25)
            if received and received.si_signo in ENDINGS:
                end_descendants()
                os._exit(128 + received.si_signo)
            self.read()
            is_ours = self.child in self.running or not self.running
            if time_limit and is_ours and not self.has_hung and time.monotonic() - self.since > time_limit:
                self.has_hung = True
                os.kill(self.child, SHOW_STACKS)
                time.sleep(0.2)
                end_descendants()
        self.read()

    def had(self, *kinds: str) -> bool:
        return any(event["event"] in kinds for event in self.events)

    def judge(self) -> bool:
        """Records a crash or a hang. Returns whether a test was to blame, so that the others can still run."""
        test = self.running.get(self.child)
        is_explained = os.WIFEXITED(self.status) and (self.status == 0 or self.had("attempt", *FAILURES))
        errors = [event["detail"] for event in self.events if event["event"] == "error" and event["pid"] == self.child]
        if self.has_hung:
            self.log.note("timed_out", test or self.log.file, seconds=time.monotonic() - self.since)
        elif test:
            self.log.note("crashed", test, "it ended the program with " + describe(self.status))
        elif errors and not (is_explained and self.had("started")):
            self.log.note("crashed", self.log.file, errors[-1])
        elif not is_explained and os.WEXITSTATUS(self.status) != 5:  # pytest's status for no tests
            self.log.note("crashed", self.log.file, "outside its tests, it ended with " + describe(self.status))
        elif not self.had("collecting") and "BACKEND" not in os.environ:  # another backend may have tests
            self.log.note("skipped", self.log.file, "it ended before it looked for tests")
        if test or self.has_hung or os.WIFSIGNALED(self.status):
            end_descendants()
        return bool(test)


def adopt_orphans() -> None:
    import ctypes

    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def leave(attempts: List[Attempt], is_nested: bool, is_retried: bool) -> NoReturn:
    status = attempts[-1].status
    code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else 1
    if is_nested:
        os._exit(0)  # the failure is recorded, and some releases would run no further test of the file
    # A failure makes run_test.py show the file's output; but where it retries, it would retry the last test.
    os._exit(code or int(not is_retried and any(each.had(*FAILURES) for each in attempts)))


def test_file_arguments() -> Optional[List[str]]:
    """None if this process is something else that run_test.py needs, such as a setup.py."""
    with open("/proc/self/cmdline", "rb") as file:
        arguments = os.fsdecode(file.read()).split("\0")[1:]
    script = next((word for word in arguments if not word.startswith("-") and word != "pytest"), "")
    return arguments if script.endswith(".py") and os.path.exists("run_test.py") else None


def guard_if_test_file() -> None:
    """Returns in the process that is to run the file."""
    arguments = test_file_arguments()
    if arguments is None:
        return
    is_nested = "BLOCKSMITH_TORCH_GUARDED" in os.environ
    os.environ["BLOCKSMITH_TORCH_GUARDED"] = "1"
    # From 2.2, run_test.py itself tries a failed test again in a new process, and then goes on.
    is_retried = "BLOCKSMITH_TORCH_RETRIES" in os.environ and not is_nested and "--subprocess" not in arguments
    can_restart = os.environ.get("BACKEND") != "mpi"  # one rank cannot, by itself
    log, choice = Log(os.environ["BLOCKSMITH_TORCH_TESTS"]), Choice()
    log.position = os.fstat(log.own).st_size
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, AWAITED)
    attempts: List[Attempt] = []
    while True:
        child = os.fork()
        if child == 0:
            import faulthandler

            import blocksmith_torch_recorder

            faulthandler.register(SHOW_STACKS, sys.stderr)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            blocksmith_torch_recorder.install(Log(log.file), choice, is_retried)
            log.close()
            return
        adopt_orphans()
        attempt = Attempt(log, child)
        attempts.append(attempt)
        attempt.wait(choice.time_limit)
        was_cut_short = attempt.judge() or (attempt.had("stopped") and attempt.had(*RESULTS) and not is_retried)
        log.note("exited", pid=child)
        attempt.read()
        if not was_cut_short or not can_restart or is_nested:
            leave(attempts, is_nested, is_retried)
