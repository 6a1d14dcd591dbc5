"""Selects tests by node id and writes their results as lines of JSON.

pytest's own --deselect takes prefixes (test_a drops test_ab too), and its JUnit report loses the node ids.
This runs under the Python of the package, which may be as old as 3.6.
"""

import atexit
import json
import re
import sys
from typing import Any, Callable, Dict, Generator, List, Set

import pytest

NO_TESTS = 5
END_HOOKS = ("pytest_sessionfinish", "pytest_terminal_summary", "pytest_unconfigure")
TEARDOWNS = {"class": ("tearDownClass", "teardown_class"), "module": ("tearDownModule", "teardown_module")}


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
    config.pluginmanager.register(LaterChecks(config))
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


# The files that have code for the exit. This plugin is imported before any of the suite's.
exit_handler_files: Set[str] = set()
register_at_exit = atexit.register


def register_and_note(function: Any, *arguments: Any, **keywords: Any) -> Any:
    exit_handler_files.add(sys._getframe(1).f_code.co_filename)
    return register_at_exit(function, *arguments, **keywords)


setattr(atexit, "register", register_and_note)  # noqa: B010


def has_leak_checker() -> bool:
    with open("/proc/self/maps", "rb") as maps:
        return bool(re.search(rb"/(lib[alt]san\.|libclang_rt\.[alt]san|vgpreload_)", maps.read()))


class LaterChecks:
    """Knows whether something is still to run that can fail for what a test has left behind."""

    def __init__(self, config: Any) -> None:
        self.config = config
        self.fixtures: Set[Any] = set()
        self.checks_at_end = False
        self.root = f"{getattr(config, 'rootpath', None) or config.rootdir}/"

    def pytest_collection_finish(self) -> None:
        # Installed plugins take part in every suite, and only report.
        installed = [getattr(each, "__name__", "") for each, _ in self.config.pluginmanager.list_plugin_distinfo()]
        general = {name.partition(".")[0] for name in ["_pytest", __name__, *installed]}
        hooks = [each.function for name in END_HOOKS for each in getattr(self.config.hook, name).get_hookimpls()]
        self.checks_at_end = (
            any(str(getattr(hook, "__module__", "")).partition(".")[0] not in general for hook in hooks)
            or bool(getattr(self.config.option, "cov_fail_under", None))
            or has_leak_checker()
        )

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        before = len(getattr(fixturedef, "_finalizers", ()))
        yield
        if str(getattr(fixturedef.func, "__module__", "")).startswith("_pytest."):
            # pytest makes one for every TestCase, whether it tears anything down or not.
            owner = getattr(request, "cls" if fixturedef.scope == "class" else "module", None)
            methods = [getattr(owner, name, None) for name in TEARDOWNS.get(fixturedef.scope, ())]
            tears_down = any(each and each.__module__ != "unittest.case" for each in methods)
        else:
            tears_down = len(getattr(fixturedef, "_finalizers", [None])) > before
        if tears_down:
            self.fixtures.add(fixturedef)

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        self.fixtures.discard(fixturedef)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        has_exit_handler = any(file.startswith(self.root) for file in list(exit_handler_files))
        # On the report, which takes it from a worker of pytest-xdist to the main process.
        (yield).get_result().blocksmith_awaits_check = bool(self.checks_at_end or self.fixtures or has_exit_handler)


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

    def write(self, event: str, test: str = "", detail: str = "", number: float = 0, **more: Any) -> None:
        # The workers of pytest-xdist collect; their results come through the main process.
        if self.results and (event == "excluded" or not self.is_worker):
            line = {"event": event, "test": test, "detail": detail[:1000], "number": number, **more}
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
            self.write(
                "ended",
                report.nodeid,
                number=round(self.seconds.pop(report.nodeid), 3),
                worker=getattr(report, "worker_id", ""),
                awaits_check=getattr(report, "blocksmith_awaits_check", False),
            )

    def pytest_sessionfinish(self, session: Any) -> None:
        if self.left_out and session.exitstatus == NO_TESTS:
            session.exitstatus = 0
        self.write("finished", detail=str(session.shouldfail or session.shouldstop or ""))
