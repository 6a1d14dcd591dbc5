"""blocksmith_run_test.py [--list FILE] run_test.py ARGUMENTS: runs PyTorch's run_test.py with our choice of files.

PyTorch looks for "run_test.py" in the name of the main program, and its pool's processes import this file too.
"""

import collections
import hashlib
import importlib
import json
import os
import shutil
import sys
from typing import Any, Dict, List, Set

from blocksmith_torch_log import DIRECTORY, FAILURES, RESULTS, Choice, Event, Log, wholes_of

# What run_test.py had under these names, in the processes where they are replaced.
originals: Dict[str, Any] = {}


def file_of(test: Any) -> str:
    """run_test.py has "FILE" or "FILE.Class", and later on an object."""
    return str(getattr(test, "name", test)).split(".")[0]


def contents_path(file: str) -> str:
    """Where the names of a file's tests outlast this run. Which tests it has depends on the GPUs and the options."""
    torch = sys.modules.get("torch")
    facts = [torch.cuda.device_count() if torch else 0, sys.argv[1:]]
    key = hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]
    reports = os.path.join(os.path.dirname(importlib.import_module("run_test").__file__ or ""), "test-reports")
    return os.path.join(reports, "blocksmith", key, file.replace("/", "."))


def has_work(file: str, left_out: Set[str], choice: Choice) -> bool:
    """Tells the file what to leave out. Importing it only to find that nothing is left can take many minutes."""
    contents = set()
    if os.path.exists(contents_path(file)):
        with open(contents_path(file), encoding="utf-8") as names:
            contents = set(map(json.loads, names))
    is_done = bool(contents) and all(choice.excludes(test) for test in contents - left_out)
    log = Log(file)
    for test in contents - left_out if is_done else left_out:
        log.note("excluded" if is_done else "left_out", test)
    log.close()
    return not is_done and file not in left_out


def choose_files(options: Any) -> List[str]:
    options.continue_through_error = True
    selected, known = originals["get_selected_tests"](options), importlib.import_module("run_test").TESTS
    choice, log = Choice(), Log("")
    if choice.only:
        files = {name.partition("::")[0] for name in choice.only}
        return [file for file in known if file in files]
    # Also those that run_test.py leaves out on this node, since an exclusion of one is not stale.
    for file in filter(choice.excludes, known):
        log.note("excluded", file)
    left_out = collections.defaultdict(set)
    with open(os.path.join(DIRECTORY, "left_out.json"), encoding="utf-8") as given:
        for name in json.load(given):
            left_out[name.partition("::")[0]].add(name)
    kept = [test for test in selected if not choice.excludes(file_of(test))]
    chosen = [test for test in kept if has_work(file_of(test), left_out[file_of(test)], choice)]
    for test in chosen:
        log.note("queued", file_of(test))
    return chosen


def keep_contents(log: Log) -> None:
    path = contents_path(log.file)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    shutil.copyfile(log.names, f"{path}.{os.getpid()}")
    os.replace(f"{path}.{os.getpid()}", path)


def conclude(log: Log, events: List[Event], failure: Any) -> None:
    """Gives a result to what has none once run_test.py is through with a file."""
    results = {each["test"]: each["event"] for each in events if each["event"] in RESULTS}
    for attempt in events:
        if attempt["event"] == "attempt" and attempt["test"] not in results:
            results[attempt["test"]] = "failed"
            log.note("failed", attempt["test"], attempt["detail"], attempt["seconds"])
    for test in dict.fromkeys(each["test"] for each in events if each["event"] == "started"):
        if test not in results:
            results[test] = "crashed"
            log.note("crashed", test, "it gave no result")
    if failure and not any(outcome in FAILURES for outcome in results.values()):
        results[log.file] = "crashed"
        log.note("crashed", log.file, "run_test.py says: " + str(getattr(failure, "message", failure)))
    elif not results and not any(each["event"] == "begun" for each in events):
        log.note("passed", log.file)  # such as doctests, which run_test.py runs by itself
    for wanted in Choice().only - set(results):
        outcomes = [outcome for test, outcome in results.items() if wanted in wholes_of(test)]
        if outcomes:
            log.note("failed" if any(outcome in FAILURES for outcome in outcomes) else "passed", wanted)


def is_last_turn(test: Any, options: Any) -> bool:
    """run_test.py may start a file for each shard, and before that for the tests that must run alone."""
    is_alone = any(isinstance(each, list) and each[-2:] == ["-m", "serial"] for each in vars(options).values())
    return not is_alone and getattr(test, "shard", 1) == getattr(test, "num_shards", 1)


def run_file(test: Any, *arguments: Any) -> Any:
    run = originals.get("run_test_module") or importlib.import_module("run_test").run_test_module
    log = Log(file_of(test))
    log.news()
    os.environ["BLOCKSMITH_TORCH_TESTS"] = log.file
    try:
        failure = run(test, *arguments)
    except Exception as error:  # the pool of 1.x would drop it without a word
        failure = None
        log.note("crashed", log.file, f"{type(error).__name__}: {error}")
    finally:
        os.environ.pop("BLOCKSMITH_TORCH_TESTS", None)
    events = log.news()
    conclude(log, events, failure)
    # After a failure, or in one shard, run_test.py may not have started all that the file has.
    is_whole = not failure and getattr(test, "num_shards", 1) == 1 and not any(e["event"] in FAILURES for e in events)
    if is_whole and os.path.exists(log.names):
        keep_contents(log)
    if is_last_turn(test, arguments[-1]):
        log.note("done", log.file)
    log.close()
    return failure


def main() -> None:
    listing = sys.argv[2] if sys.argv[1] == "--list" else None
    del sys.argv[: 3 if listing else 1]
    sys.path.insert(0, os.path.dirname(os.path.abspath(sys.argv[0])))
    run_test: Any = importlib.import_module("run_test")
    if listing:
        files = [file_of(test) for test in run_test.get_selected_tests(run_test.parse_args())]
        with open(listing, "w", encoding="utf-8") as output:
            output.writelines(file + "\n" for file in dict.fromkeys(files))
        return
    if hasattr(run_test, "run_test_retries"):
        os.environ["BLOCKSMITH_TORCH_RETRIES"] = "1"
    # First on the path, so that ours is the sitecustomize.py that the test files get.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [DIRECTORY, os.environ.get("PYTHONPATH")]))
    os.makedirs(os.path.join(DIRECTORY, "files"), exist_ok=True)
    for name, replacement in (("get_selected_tests", choose_files), ("run_test_module", run_file)):
        originals[name] = getattr(run_test, name)
        setattr(run_test, name, replacement)
    try:
        run_test.main()
    except SystemExit:
        Log("").note("finished")
        raise
    Log("").note("finished")


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":
    # A process of the pool. Its tasks are made of classes that can be imported only while run_test.py is.
    importlib.import_module("run_test")
