import os
import subprocess
from typing import Any, NamedTuple, Optional

from blocksmith_bridge import call, guard
from easybuild.tools.build_log import EasyBuildError


class RunShellCmdResult(NamedTuple):
    cmd: Any
    exit_code: int
    output: str
    stderr: Optional[str]
    work_dir: str


class RunShellCmdError(EasyBuildError):
    pass


class _NotRun:
    """A dry call can go on as long as it does not look at the result."""

    __getattr__ = __iter__ = __getitem__ = __bool__ = guard.unknown_output


def _start(cmd: Any, split_stderr: bool, stdin: Optional[str], env: Any, work_dir: str) -> Any:
    words = ["bash", "-c", cmd] if isinstance(cmd, str) else cmd
    errors = subprocess.PIPE if split_stderr else subprocess.STDOUT
    given = (stdin or "").encode()
    done = subprocess.run(words, input=given, stdout=subprocess.PIPE, stderr=errors, env=env, cwd=work_dir, check=False)
    output, stderr = (text.decode("utf-8", "replace") for text in (done.stdout, done.stderr or b""))
    call.current.log.append(f"$ {cmd}\n{output}{stderr}")
    return RunShellCmdResult(cmd, done.returncode, output, stderr if split_stderr else None, work_dir)


def _try(*arguments: Any) -> Any:
    """Under `explain` the kernel lets a command only read, so one that fails there may be fine in a build."""
    result = _start(*arguments) if call.current.may_run_commands else None
    return result if result and result.exit_code == 0 else _NotRun()


_run = guard.Guarded("run", _start, _try)


def run_shell_cmd(
    cmd: Any,
    fail_on_error: bool = True,
    split_stderr: bool = False,
    stdin: Optional[str] = None,
    env: Any = None,
    work_dir: Optional[str] = None,
    **keywords: Any,
) -> Any:
    for name in ("asynchronous", "qa_patterns"):
        if keywords.get(name):
            call.lacks(f"run_shell_cmd({name}=...)")
    text = "run " + (cmd if isinstance(cmd, str) else " ".join(cmd))
    result = _run.perform(text, (cmd, split_stderr, stdin, env, work_dir or os.getcwd()), {})
    if isinstance(result, RunShellCmdResult) and fail_on_error and result.exit_code != 0:
        last_lines = "\n".join(result.output.splitlines()[-10:])
        raise RunShellCmdError("`%s` exited with status %d\n%s", cmd, result.exit_code, last_lines)
    return result


def run_cmd(
    cmd: Any,
    log_ok: bool = True,
    log_all: bool = False,
    simple: bool = False,
    inp: Optional[str] = None,
    path: Optional[str] = None,
    **keywords: Any,
) -> Any:
    result = run_shell_cmd(cmd, log_ok or log_all, stdin=inp, work_dir=path, asynchronous=keywords.get("asynchronous"))
    if isinstance(result, _NotRun):
        return result
    return result.exit_code == 0 if simple else (result.output, result.exit_code)
