"""Inside a test file's process: leaves tests out and records results, under unittest or pytest.

PYTEST_DONT_REWRITE, since it is imported before pytest.
"""

import os
import re
import sys
import unittest
from time import monotonic  # tests patch it
from typing import Any, Callable, Generator, Iterator, List, Optional

from blocksmith_torch_log import RESULTS, Choice, Log, wholes_of

ATTEMPTS_OF_RUN_TEST = 3
LATER_CHECK = rb"def (tearDown(Class|Module)|teardown_(class|module))\b|atexit\.register"


def describe_error(error: Any) -> str:
    return f"{error[0].__name__}: {error[1]}"


def has_later_check(source: str) -> bool:
    """Whether a file has code of its own that runs after several tests, and may fail for what they have left."""
    if not os.path.exists(source):
        return False
    with open(source, "rb") as file:
        return bool(re.search(LATER_CHECK, file.read()))


class Recorder:
    def __init__(self, log: Log, choice: Choice, is_retried: bool) -> None:
        self.log, self.choice, self.is_retried = log, choice, is_retried
        self.pid = os.getpid()
        self.has_begun = False
        events = log.news()
        self.settled = {each["test"] for each in events if each["event"] in RESULTS + ("left_out", "excluded")}
        self.settled.discard(log.file)  # run_test.py may start a file several times
        self.attempts = [each for each in events if each["event"] == "attempt"]
        # run_test.py runs some files once for each backend, and for each way in which the ranks find each other.
        way = ",file" if os.environ.get("INIT_METHOD", "").startswith("file") else ""
        is_variant = "TEMP_DIR" in os.environ and "BACKEND" in os.environ
        self.variant = f"[{os.environ['BACKEND']}{way}]" if is_variant else ""
        self.outcome, self.detail, self.start = "", "", 0.0

    def begin(self) -> bool:
        """False for any but the first run of tests. That one, and the processes that it starts, are a test's own."""
        if self.has_begun:
            return False
        self.has_begun = True
        self.log.note("collecting")
        os.environ.pop("BLOCKSMITH_TORCH_TESTS", None)
        plugins = [name for name in os.environ.pop("PYTEST_PLUGINS").split(",") if name != __name__]
        if plugins:
            os.environ["PYTEST_PLUGINS"] = ",".join(plugins)
        return True

    def name(self, within_file: str) -> str:
        return f"{self.log.file}::{within_file}{self.variant}"

    def keeps(self, test: str) -> bool:
        if not self.settled.isdisjoint(wholes_of(test)) or not self.choice.wants(test):
            return False
        if self.choice.excludes(test):
            self.log.note("excluded", test)
            return False
        return True

    def started(self, test: str) -> None:
        self.start = monotonic()
        self.log.note("started", test)

    def add(self, outcome: str, detail: str = "") -> None:
        """A test may have several, for its subtests and its teardown. The worst counts."""
        order = ["", "skipped", "passed", "flaky", "failed"]
        if order.index(outcome) > order.index(self.outcome):
            self.outcome, self.detail = outcome, detail

    def ended(self, test: str) -> None:
        if os.getpid() != self.pid or not self.outcome:  # a forked child, or an interrupt
            return
        outcome, detail = self.outcome, self.detail
        earlier = [each for each in self.attempts if each["test"] == test]
        if outcome == "failed" and self.is_retried and len(earlier) + 1 < ATTEMPTS_OF_RUN_TEST:
            outcome = "attempt"
        elif outcome == "passed" and earlier:
            outcome, detail = "flaky", earlier[0]["detail"]
        self.log.note(outcome, test, detail, monotonic() - self.start if self.start else 0)
        self.outcome, self.detail, self.start = "", "", 0.0


recorder: Optional[Recorder] = None


def cases_in(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.TestSuite):
        for part in suite:
            yield from cases_in(part)
    else:
        yield suite


class RecordedSuite(unittest.TestSuite):
    """It listens in on whichever result its runner brings, such as that of xmlrunner."""

    def __init__(self, own: Recorder, suite: Any) -> None:
        self.recorder = own
        own.log.add_names(map(self.name, cases_in(suite)))
        super().__init__(case for case in cases_in(suite) if own.keeps(self.name(case)))

    def name(self, case: Any) -> str:
        return self.recorder.name(f"{type(case).__name__}::{getattr(case, '_testMethodName', case)}")

    def add(self, case: Any, outcome: str, detail: str = "") -> None:
        self.recorder.add(outcome, detail)
        if not isinstance(case, unittest.TestCase):  # "setUpClass (__main__.Class)" or "tearDownModule (__main__)"
            match = re.match(r"(\w+) \((?:.*\.)?(.*)\)", str(case))
            fixture, owner = match.groups() if match else (str(case), "")
            self.recorder.ended(self.recorder.name(owner if fixture.endswith("Class") else fixture))

    def run(self, result: Any, debug: bool = False) -> Any:
        def listen(method: str, listener: Callable[..., object]) -> None:
            original = getattr(result, method)

            def both(*arguments: Any, **keywords: Any) -> Any:
                listener(*arguments, **keywords)
                return original(*arguments, **keywords)

            setattr(result, method, both)

        listen("startTest", lambda test: self.recorder.started(self.name(test)))
        listen("addSuccess", lambda test: self.add(test, "passed"))
        listen("addError", lambda test, err: self.add(test, "failed", describe_error(err)))
        listen("addFailure", lambda test, err: self.add(test, "failed", describe_error(err)))
        listen("addSubTest", lambda test, _, err: self.add(test, "failed", describe_error(err)) if err else None)
        listen("addSkip", lambda test, reason: self.add(test, "skipped", str(reason)))
        listen("addExpectedFailure", lambda test, err: self.add(test, "skipped", "expected to fail"))
        listen("addUnexpectedSuccess", lambda test: self.add(test, "failed", "expected to fail, but passed"))
        listen("stopTest", lambda test: self.recorder.ended(self.name(test)))
        super().run(result, debug)
        self.recorder.log.note("awaits_exit")
        if result.shouldStop:  # as after an error that leaves CUDA unusable
            self.recorder.log.note("stopped")
        return result


def reason_of(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return "expected to fail"
    if isinstance(report.longrepr, tuple):
        return re.sub("^Skipped: ", "", str(report.longrepr[-1]))
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longreprtext.strip().split("\n")[-1])


def pytest_configure(config: Any) -> None:
    # With --subprocess, PyTorch first only asks pytest for the names.
    if not recorder or config.option.collectonly or not recorder.begin():
        return
    import pytest

    own = recorder

    def name(nodeid: str) -> str:
        return own.name(nodeid.partition("::")[2])

    class Plugin:
        @pytest.hookimpl(hookwrapper=True)
        def pytest_collection_modifyitems(self, items: List[Any]) -> Generator[None, Any, None]:
            own.log.add_names(name(item.nodeid) for item in items)
            yield  # PyTorch's own plugin looks for the test that ran last
            items[:] = [item for item in items if own.keeps(name(item.nodeid))]

        def pytest_collectreport(self, report: Any) -> None:
            if report.failed:
                own.log.note("error", detail=reason_of(report))

        def pytest_runtest_logstart(self, nodeid: str) -> None:
            own.started(name(nodeid))

        def pytest_runtest_logreport(self, report: Any) -> None:
            if not report.passed:
                own.add("flaky" if report.outcome == "rerun" else report.outcome, reason_of(report))
            elif report.when == "call":
                own.add("passed")

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
            if (yield).excinfo is None:
                own.ended(name(item.nodeid))

        def pytest_sessionfinish(self, session: Any) -> None:
            own.log.note("awaits_exit")
            if session.shouldfail or session.shouldstop:
                own.log.note("stopped")

    config.pluginmanager.register(Plugin())


def install(log: Log, choice: Choice, is_retried: bool) -> None:
    global recorder
    own = recorder = Recorder(log, choice, is_retried)
    log.note("begun")
    if has_later_check(log.file + ".py"):
        log.note("awaits_exit")
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), __name__]))
    program: Any = unittest.TestProgram
    run_tests, show_error = program.runTests, sys.excepthook

    def run_recorded(self: Any) -> None:
        if own.begin():
            own.is_retried = False  # run_test.py retries only under pytest
            self.test = RecordedSuite(own, self.test)
        run_tests(self)

    def note_error(*error: Any) -> None:
        log.note("error", detail=describe_error(error))
        show_error(*error)

    program.runTests = run_recorded
    sys.excepthook = note_error
