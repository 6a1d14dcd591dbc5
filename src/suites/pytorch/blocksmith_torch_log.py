"""What the processes of one run of PyTorch's tests share: the choice of tests, and the logs of events.

A test is named FILE::Class::test, where FILE is run_test.py's name for its file. All of this runs under the Python of
the package, which may be as old as 3.6.
"""

import json
import os
import re
from os import getpid, write  # tests patch these, and their results come while they are patched
from typing import Any, Dict, Iterable, Iterator, List

DIRECTORY = os.path.dirname(os.path.abspath(__file__))
Event = Dict[str, Any]

FAILURES = ("failed", "crashed", "timed_out")
RESULTS = ("passed", "flaky", "skipped") + FAILURES
READ_BY_BLOCKSMITH = RESULTS + ("excluded", "finished", "queued", "done", "awaits_exit", "exited")
encode = json.JSONEncoder().encode


def wholes_of(name: str) -> Iterator[str]:
    """The test itself, and the function, class, file and directories that it is a part of."""
    yield name
    for separator in re.finditer(r"::|\[|/", name):
        yield name[: separator.start()]


class Choice:
    def __init__(self) -> None:
        with open(os.path.join(DIRECTORY, "choice.json"), encoding="utf-8") as file:
            given = json.load(file)
        self.only = set(given["only"])
        self.time_limit: float = given["time_limit_seconds"]
        patterns = [".*".join(map(re.escape, pattern.split("*"))) for pattern in given["excluded"]]
        self.excludes = re.compile("(?:%s)(?:$|::|\\[|/)" % "|".join(patterns) if patterns else "(?!)", re.S).match

    def wants(self, test: str) -> bool:
        return not self.only or not self.only.isdisjoint(wholes_of(test))


class Log:
    """The events of one test file. Several processes append to it, each event with one write."""

    def __init__(self, file: str) -> None:
        self.file = file
        stem = os.path.join(DIRECTORY, "files", file.replace("/", "."))
        self.own, self.names = self.open(stem + ".jsonl"), stem + ".names"
        self.results = self.open("results.jsonl")
        self.position = 0

    @staticmethod
    def open(name: str) -> int:
        return os.open(os.path.join(DIRECTORY, name), os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666)

    def close(self) -> None:
        os.close(self.own)
        os.close(self.results)

    def note(self, event: str, test: str = "", detail: str = "", seconds: float = 0, pid: int = 0) -> None:
        """`pid` is the process that it is about, if that is another."""
        pid = pid or getpid()
        line = encode({"event": event, "test": test, "detail": detail[:1000], "seconds": seconds, "pid": pid})
        write(self.own, line.encode() + b"\n")
        if event in READ_BY_BLOCKSMITH:
            write(self.results, line.encode() + b"\n")

    def add_names(self, tests: Iterable[str]) -> None:
        """Of all the tests that a process has found in the file, whether it runs them or not."""
        names = self.open(self.names)
        write(names, "".join(encode(test) + "\n" for test in tests).encode())
        os.close(names)

    def news(self) -> List[Event]:
        """The events since the last call."""
        data = os.pread(self.own, os.fstat(self.own).st_size - self.position, self.position)
        data = data[: data.rfind(b"\n") + 1]
        self.position += len(data)
        return [json.loads(line) for line in data.splitlines()]
