"""Selects tests by node id and writes their results as lines of JSON.

pytest's own --deselect takes prefixes (test_a drops test_ab too), and its JUnit report loses the node ids.
This runs under the Python of the package, which may be as old as 3.6.
"""

import json
import re
from typing import Any, Callable, Generator, List

import pytest


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("blocksmith")
    group.addoption("--blocksmith-exclude", action="append", default=[], help="leave out these tests; takes *")
    group.addoption("--blocksmith-only", action="append", default=[], help="run only these tests, one at a time")
    group.addoption("--blocksmith-results", help="the file for the results")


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

    def write(self, event: str, test: str = "", detail: str = "") -> None:
        # The workers of pytest-xdist collect; their results come through the main process.
        if self.results and (event == "excluded" or not self.is_worker):
            self.results.write(self.encode({"event": event, "test": test, "detail": detail[:1000]}) + "\n")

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

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, config: Any, items: List[Any]) -> None:
        kept: List[Any] = []
        dropped: List[Any] = []
        for item in items:
            (kept if self.keeps(item.nodeid) else dropped).append(item)
        if dropped:
            items[:] = kept
            config.hook.pytest_deselected(items=dropped)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.write(report.outcome, report.nodeid, reason(report))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.write("started", nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not report.passed:
            self.write(report.outcome, report.nodeid, reason(report))
        elif report.when == "call":
            self.write("passed", report.nodeid)

    def pytest_sessionfinish(self, session: Any) -> None:
        self.write("finished", detail=str(session.shouldfail or session.shouldstop or ""))
