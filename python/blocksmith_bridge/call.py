"""One call of a hook: who changes what in it, and where it goes wrong."""

import os
import sys
import traceback
from types import FrameType
from typing import Any, Callable, Dict, List, NoReturn, Optional, Tuple

from blocksmith_bridge.engine import Message

OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
LIBRARY_FOLDERS = (OUR_FOLDER, os.path.dirname(os.__file__) + os.sep, "<")

# Each returns what has changed since it was last asked.
Watcher = Callable[[], Dict[str, Any]]


class Halt(BaseException):
    """Ends a hook. Its cause is kept in the call, since a bare `except` would swallow it."""


def is_site_file(path: str) -> bool:
    return not path.startswith(LIBRARY_FOLDERS) and "-packages" + os.sep not in path


def site_place() -> Tuple[str, int]:
    frame: Optional[FrameType] = sys._getframe()
    while frame and not is_site_file(frame.f_code.co_filename):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)


class Call:
    def __init__(self, dry: bool = False, may_run_commands: bool = True) -> None:
        self.dry = dry
        self.may_run_commands = may_run_commands
        self.watchers: List[Tuple[str, Watcher]] = []  # each with its key in an edit, or KEY/KEY
        self.edits: List[Message] = []
        self.failure: Optional[Message] = None
        self.has_skipped_acts = False
        self.log: List[str] = []
        self._functions: List[FrameType] = []
        self._last: Optional[FrameType] = None

    def run(self, function: Callable[[], Any]) -> Any:
        global current
        current = self
        sys.settrace(self._enter)
        try:
            return function()
        except Halt:
            pass
        except BaseException as error:
            self._take_exception(error)
        finally:
            sys.settrace(None)
            current = Call()
        return None

    def act(self, text: str) -> None:
        """Notes what the running function does to the world, or would do."""
        if self._functions:
            self.has_skipped_acts = self.dry
            self._edit().setdefault("acts", []).append(text)

    def halt(self, cause: str, message: str) -> NoReturn:
        self._fail(cause, message, *site_place())
        raise Halt()

    def _fail(self, cause: str, message: str, file: str, line: int) -> None:
        if cause == "raised" and self.has_skipped_acts:
            cause = "needs_build"
        self.failure = self.failure or {"cause": cause, "message": message, "file": file, "line": line}

    def _take_exception(self, error: BaseException) -> None:
        if isinstance(error, SyntaxError) and error.filename:
            return self._fail("raised", error.msg, error.filename, error.lineno or 0)
        places = [frame for frame in traceback.extract_tb(error.__traceback__) if is_site_file(frame.filename)]
        file, line = (places[-1].filename, places[-1].lineno or 0) if places else ("", 0)
        self.log.append(traceback.format_exc())
        lacking = getattr(error, "lacking_name", None)
        if isinstance(error, ImportError) and (error.name or "").split(".")[0] == "easybuild":
            lacking = str(error).split(" (")[0]
            return self._fail("lacking", "Blocksmith lacks this part of EasyBuild: " + lacking, file, line)
        if lacking:
            return self._fail("lacking", "Blocksmith lacks EasyBuild's " + lacking, file, line)
        if isinstance(error, SystemExit):
            return self._fail("raised", "it exits with {!r}".format(error.code), file, line)
        kind = type(error).__name__
        self._fail("raised", getattr(error, "msg", "") if kind == "EasyBuildError" else f"{kind}: {error}", file, line)

    def _edit(self) -> Message:
        frame = self._functions[-1]
        if frame is not self._last:
            self._last = frame
            code = frame.f_code
            self.edits.append({"function": code.co_name, "file": code.co_filename, "line": code.co_firstlineno})
        return self.edits[-1]

    def _settle(self) -> None:
        for kind, changes_of in self.watchers:
            changes = changes_of()
            if changes and self._functions:
                table = self._edit()
                for key in kind.split("/"):
                    table = table.setdefault(key, {})
                table.update(changes)

    # Lists and tables are edited in place, so the only way to know who did it is to look between the functions.
    def _enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if (code.co_name.startswith("<") and code.co_name != "<module>") or not is_site_file(code.co_filename):
            return None
        self._settle()
        self._functions.append(frame)
        if sys.version_info >= (3, 7):
            frame.f_trace_lines = False
        return self._leave

    def _leave(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "return":
            self._settle()
            self._functions.pop()
        return self._leave


current = Call()


def lacks(name: str) -> NoReturn:
    current.halt("lacking", "Blocksmith lacks EasyBuild's " + name)


def no_attribute(owner: str, name: str, in_easybuild: bool) -> NoReturn:
    """`hasattr` must not call a name absent that EasyBuild has. Any other may be the site's own, and not yet set."""
    if in_easybuild:
        lacks(f"{owner}.{name}")
    error = AttributeError(f"{owner} has no attribute {name!r}")
    vars(error)["lacking_name"] = f"{owner}.{name}, or it is misspelt"
    raise error


def table_watcher(read: Callable[[], Dict[str, Any]]) -> Watcher:
    """A key that is gone is reported as None."""
    before = dict(read())

    def changes() -> Dict[str, Any]:
        now = read()
        if now == before:
            return {}
        changed = {key: now.get(key) for key in sorted({*before, *now}) if before.get(key) != now.get(key)}
        before.clear()
        before.update(now)
        return changed

    return changes
