"""Selects tests by node id and writes their results as lines of JSON.

pytest's own --deselect takes prefixes (test_a drops test_ab too), and its JUnit report loses the node ids.
This runs under the Python of the package, which may be as old as 3.6.
"""

import json
import re
from typing import Any, Callable, Dict, Generator, List, Set

import pytest

NO_TESTS = 5


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("blocksmith")
    group.addoption("--blocksmith-exclude", action="append", default=[], help="leave out these tests; takes *")
    group.addoption("--blocksmith-only", action="append", default=[], help="run only these tests, one at a time")
    group.addoption("--blocksmith-results", help="the file for the results")
    group.addoption("--blocksmith-leave-out", help="a file with a JSON list of further tests not to run")


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: Any) -> Generator[None, Any, None]:
    if config.option.blocksmith_only and hasattr(config.option, "numprocesses"):  # pytest-xdist
        config.option.numprocesses = 0
        config.option.dist = "no"
        config.option.tx = []
    yield


def pytest_configure(config: Any) -> None:
    recorder = Recorder(config)
    config.pluginmanager.register(recorder)
    if recorder.results:
        config.add_cleanup(recorder.results.close)


def matcher(patterns: List[str]) -> Callable[[str], object]:
    """A file, class or function stands for the tests in it."""
    expression = "(?:%s)(?:$|::|\\[|/)" % "|".join(patterns)
    return re.compile(expression if patterns else "(?!)", re.DOTALL).match


def reason(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected to fail: {report.wasxfail}"
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[-1])
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longreprtext.strip().split("\n")[-1])


def deselect(config: Any, items: List[Any], keeps: Callable[[str], bool]) -> None:
    kept: List[Any] = []
    dropped: List[Any] = []
    for item in items:
        (kept if keeps(item.nodeid) else dropped).append(item)
    if dropped:
        items[:] = kept
        config.hook.pytest_deselected(items=dropped)


class Recorder:
    def __init__(self, config: Any) -> None:
        option = config.option
        # Tests patch open() and json, and their results come while they are patched.
        path = option.blocksmith_results
        self.results = open(path, "a", buffering=1) if path else None  # noqa: SIM115
        self.encode = json.JSONEncoder().encode
        self.only = option.blocksmith_only
        self.is_wanted = matcher([re.escape(name) for name in self.only])
        self.is_excluded = matcher([".*".join(map(re.escape, name.split("*"))) for name in option.blocksmith_exclude])
        self.is_worker = hasattr(config, "workerinput") or hasattr(config, "slaveinput")
        self.is_listing = option.collectonly
        self.left_out: Set[str] = set()
        if option.blocksmith_leave_out:
            with open(option.blocksmith_leave_out, encoding="utf-8", errors="surrogateescape") as names:
                self.left_out = set(json.load(names))
        self.seconds: Dict[str, float] = {}

    def write(self, event: str, test: str = "", detail: str = "", number: float = 0) -> None:
        # The workers of pytest-xdist collect; their results come through the main process.
        if self.results and (event == "excluded" or not self.is_worker):
            line = {"event": event, "test": test, "detail": detail[:1000], "number": number}
            self.results.write(self.encode(line) + "\n")

    def keeps(self, name: str) -> bool:
        if self.only:
            return bool(self.is_wanted(name))
        if self.is_excluded(name):
            self.write("excluded", name)
            return False
        return True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        # A file that is left out need not even import.
        report = (yield).get_result()
        if report.failed and not self.keeps(report.nodeid):
            report.outcome, report.longrepr, report.result = "passed", None, []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, config: Any, items: List[Any]) -> Generator[None, Any, None]:
        deselect(config, items, self.keeps)
        yield
        # Last, so that a plugin that takes every other test sees the same ones in each run.
        deselect(config, items, lambda name: name not in self.left_out)

    def pytest_collection_finish(self, session: Any) -> None:
        self.write("collected", number=len(session.items))
        for item in session.items if self.is_listing else []:
            self.write("listed", item.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: List[str]) -> None:
        self.write("collected", number=len(ids))

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.write(report.outcome, report.nodeid, reason(report))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.write("started", nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.seconds[report.nodeid] = self.seconds.get(report.nodeid, 0) + getattr(report, "duration", 0)
        if not report.passed:
            self.write(report.outcome, report.nodeid, reason(report))
        elif report.when == "call":
            self.write("passed", report.nodeid)
        # pytest-xdist reports a worker's crash outside the three phases.
        if report.when not in ("setup", "call") and report.outcome != "rerun" and not hasattr(report, "context"):
            self.write("ended", report.nodeid, number=round(self.seconds.pop(report.nodeid), 3))

    def pytest_sessionfinish(self, session: Any) -> None:
        if self.left_out and session.exitstatus == NO_TESTS:
            session.exitstatus = 0
        self.write("finished", detail=str(session.shouldfail or session.shouldstop or ""))
