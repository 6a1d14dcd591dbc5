"""Times one install of the quick set by each tool, from an empty tree. Its options are those of real_builds/run."""

import os
import resource
import shutil
import subprocess
import sys
import time

from main import parse_call
from sets import Mistake
from workspace import Recipe, Workspace, enter_network_namespace


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed_install(space: Workspace, recipes: list[Recipe], program: list[str]) -> tuple[float, float]:
    """The wall time, and the CPU time of all its processes."""
    shutil.rmtree(space.tree, ignore_errors=True)
    # Most of Debian's source files are repacked.
    command = [
        *program,
        *(str(each.file) for each in recipes),
        *space.shared_options(),
        "--ignore-checksums",
        "--robot",
    ]
    start, cpu_start = time.monotonic(), cpu_seconds()
    done = subprocess.run(
        command,
        cwd=space.directory,
        env=space.environment() | {"TMPDIR": str(space.call.work)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    times = time.monotonic() - start, cpu_seconds() - cpu_start
    missing = [each.module for each in recipes if not space.is_installed(each)]
    if done.returncode != 0 or missing:
        raise Mistake(f"{program[0]} failed, and left out: {' '.join(missing)}\n{done.stdout[-3000:]}")
    return times


def main() -> None:
    call = parse_call(sys.argv[1:])
    enter_network_namespace(sys.orig_argv)
    cores = sorted(os.sched_getaffinity(0))[: call.jobs]
    os.sched_setaffinity(0, cores)
    (call.work / "home").mkdir(parents=True, exist_ok=True)
    space = Workspace("quick", call)
    wanted = space.closure(space.chosen(call.only))
    recipes = [each for each in space.recipes.values() if each.module in wanted]
    space.make_stand_ins(recipes)
    for recipe in recipes:
        space.provide_sources(recipe)

    ours, cpu = timed_install(space, recipes, [str(call.blocksmith), "install"])
    theirs, _ = timed_install(space, recipes, [str(call.eb), "--allow-use-as-root-and-accept-consequences"])
    limit = cpu / len(cores)
    print(
        f"{len(recipes)} real packages on {len(cores)} cores: Blocksmith {ours:.1f} s, EasyBuild {theirs:.1f} s:",
        f"{theirs / ours:.2f} times",
    )
    print(
        f"the limit, {cpu:.1f} s of CPU time on {len(cores)} cores: {limit:.1f} s, or {theirs / limit:.2f} times;",
        f"Blocksmith takes {ours / limit:.2f} of it",
    )


if __name__ == "__main__":
    try:
        main()
    except Mistake as mistake:
        sys.exit(f"quick: {mistake}")
