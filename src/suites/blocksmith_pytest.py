"""Selects tests by node id and writes their results as lines of JSON.

pytest's own --deselect takes prefixes (test_a drops test_ab too), and its JUnit report loses the node ids.
This runs under the Python of the package, which may be 2.7.
"""
import json
import re

import pytest


def pytest_addoption(parser):
    group = parser.getgroup("blocksmith")
    group.addoption("--blocksmith-exclude", action="append", default=[], help="leave out these tests; takes *")
    group.addoption("--blocksmith-only", action="append", default=[], help="run only these tests, one at a time")
    group.addoption("--blocksmith-results", help="the file for the results")


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config):
    if config.option.blocksmith_only and hasattr(config.option, "numprocesses"):  # pytest-xdist
        config.option.numprocesses = 0
        config.option.dist = "no"
        config.option.tx = []
    yield


def pytest_configure(config):
    config.pluginmanager.register(Recorder(config))


def matcher(patterns):
    """A file, class or function stands for the tests in it."""
    expression = "(?:%s)(?:$|::|\\[|/)" % "|".join(patterns)
    return re.compile(expression, re.DOTALL).match if patterns else lambda name: False


def reason(report):
    if hasattr(report, "wasxfail"):
        return "expected to fail: " + report.wasxfail
    if isinstance(report.longrepr, tuple):
        return report.longrepr[-1]
    crash = getattr(report.longrepr, "reprcrash", None)
    return crash.message if crash else report.longreprtext.strip().split("\n")[-1]


class Recorder(object):
    def __init__(self, config):
        option = config.option
        self.path = option.blocksmith_results
        self.only = option.blocksmith_only
        self.is_wanted = matcher([re.escape(name) for name in self.only])
        self.is_excluded = matcher([".*".join(map(re.escape, name.split("*"))) for name in option.blocksmith_exclude])
        self.is_worker = hasattr(config, "workerinput") or hasattr(config, "slaveinput")

    def write(self, event, test="", detail=""):
        # The workers of pytest-xdist collect; their results come through the main process.
        if self.path and (event == "excluded" or not self.is_worker):
            with open(self.path, "a") as results:
                results.write(json.dumps({"event": event, "test": test, "detail": detail[:1000]}) + "\n")

    def keeps(self, name):
        if self.only:
            return self.is_wanted(name)
        if self.is_excluded(name):
            self.write("excluded", name)
            return False
        return True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self):
        # A file that is left out need not even import.
        report = (yield).get_result()
        if report.failed and not self.keeps(report.nodeid):
            report.outcome, report.longrepr, report.result = "passed", None, []

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, config, items):
        kept, dropped = [], []
        for item in items:
            (kept if self.keeps(item.nodeid) else dropped).append(item)
        if dropped:
            items[:] = kept
            config.hook.pytest_deselected(items=dropped)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.write(report.outcome, report.nodeid, reason(report))

    def pytest_runtest_logstart(self, nodeid):
        self.write("started", nodeid)

    def pytest_runtest_logreport(self, report):
        if not report.passed:
            self.write(report.outcome, report.nodeid, reason(report))
        elif report.when == "call":
            self.write("passed", report.nodeid)

    def pytest_sessionfinish(self, session):
        self.write("finished", detail=str(session.shouldfail or session.shouldstop or ""))
