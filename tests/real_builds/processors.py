"""Holds the verdict of `verify --host` against what really happens on older processors, which qemu-user emulates."""

import contextlib
import shlex
import shutil

# Our name of each, and QEMU's.
PROCESSORS = {"core2": "Conroe", "nehalem": "Nehalem", "haswell": "Haswell"}


def can_run(space, recipe, processor):
    profile = space.directory / f"{processor}.toml"
    profile.write_text(f'name = "{processor}"\ncores = 1\n[cpu]\narch = "x86_64"\nmicroarchitecture = "{processor}"\n')
    (answer,) = space.blocksmith("verify", recipe.module, f"--host={profile}")
    return answer["modules"][0]["status"] == "passed"


@contextlib.contextmanager
def without_records(space):
    """As if EasyBuild had installed the tree."""
    records = list(space.tree.glob("software/*/*/.blocksmith/record.json"))
    for record in records:
        record.rename(record.with_suffix(".aside"))
    try:
        yield
    finally:
        for record in records:
            record.with_suffix(".aside").rename(record)


def emulate(space, recipe, model):
    """The build's `run`, with the install's programs and that of `holds` behind the emulator.

    Returns its result, and whether there was an illegal instruction. Some programs catch that signal.
    """
    directory = space.directory / "runs" / f"{recipe.build.easyconfig}-{model}"
    shutil.rmtree(directory, ignore_errors=True)
    (directory / "emulated").mkdir(parents=True)
    emulator = f"qemu-x86_64 -cpu {model},check=off -strace -D {directory}/trace-%d"
    for program in (space.tree / "software" / recipe.module).glob("bin/*"):
        if program.read_bytes().startswith(b"\x7fELF"):
            script = directory / "emulated" / program.name
            script.write_text(f'#!/bin/sh\nexec {emulator} {shlex.quote(str(program))} "$@"\n')
            script.chmod(0o755)
    start = f"ulimit -c 0\nsource $PROGRAMS/holds\nmodule load {recipe.module}\nPATH=$PWD/emulated:$PATH"
    done = space.shell(f"{start}\nEMULATOR='{emulator}'\n{recipe.build.run}", directory)
    return done, any(b"SIGILL {" in trace.read_bytes() for trace in directory.glob("trace-*"))


def compare(space, recipe):
    """Returns the problems, and what happened on each processor."""
    problems, outcomes = [], {}
    for processor, model in PROCESSORS.items():
        done, was_illegal = emulate(space, recipe, model)
        runs = done.returncode == 0
        if not runs and not was_illegal:
            problems.append(f"its use failed on {processor} for another reason:\n{done.stdout[-1000:]}")
            continue
        outcomes[processor] = "runs" if runs else "dies"
        verdicts = {"with its record": can_run(space, recipe, processor)}
        with without_records(space):
            verdicts["by its files alone"] = can_run(space, recipe, processor)
        for basis, verdict in verdicts.items():
            if verdict != runs:
                problems.append(f"it {outcomes[processor]} on {processor}, but verify says otherwise {basis}")
    return problems, outcomes
