"""What a hooks file remembers between calls. A run has several processes, so that is carried in a file.

EasyBuild's Python loads this too, so it imports nothing of ours.
"""

import fcntl
import pickle
import sys
from types import FunctionType, ModuleType
from typing import Any, BinaryIO, Dict, Optional


def _merged(start: Any, ours: Any, theirs: Any) -> Any:
    """Builds run side by side, so each adds what it did to what the others did."""
    if theirs == start or not type(start) is type(ours) is type(theirs):
        return ours
    if isinstance(ours, dict):
        kept = {key: value for key, value in theirs.items() if key in ours or key not in start}
        for key, value in ours.items():
            if key not in start or value != start[key]:
                kept[key] = _merged(start.get(key, type(value)()), value, theirs[key]) if key in theirs else value
        return kept
    if isinstance(ours, list) and ours[: len(start)] == start:
        return theirs + ours[len(start) :]
    if isinstance(ours, set):
        return theirs - (start - ours) | ours - start
    return theirs + ours - start if type(ours) is int else ours


class Memory:
    """The file's global variables, as far as they are data."""

    def __init__(self, module: ModuleType, file: Optional[BinaryIO]) -> None:
        self._variables = vars(module)
        self._file = file
        self._at_import = self._start = self._pickled()

    def _pickled(self) -> Dict[str, bytes]:
        pickled = {}
        for name, value in self._variables.items():
            if not name.startswith("__") and not isinstance(value, (FunctionType, ModuleType, type)):
                try:
                    pickled[name] = pickle.dumps(value, 3)
                except Exception:  # an open file, say: each process has its own from the import
                    continue
        return pickled

    @staticmethod
    def _read(file: BinaryIO) -> Dict[str, bytes]:
        file.seek(0)
        return dict(pickle.loads(file.read() or pickle.dumps({})))

    def recall(self) -> None:
        stored = {}
        if self._file:
            fcntl.lockf(self._file, fcntl.LOCK_SH)
            stored = self._read(self._file)
            fcntl.lockf(self._file, fcntl.LOCK_UN)
        now = self._pickled()
        for name, data in {**self._at_import, **stored}.items():
            try:
                if now.get(name) != data:
                    self._variables[name] = pickle.loads(data)
            except (ImportError, AttributeError) as error:  # an object that only the other tool has
                print(f"WARNING: the hooks' variable {name} stays as it was: {error}", file=sys.stderr)
        self._start = self._pickled()

    def keep(self) -> None:
        now = self._pickled()
        changed = [name for name in now if now[name] != self._start.get(name)]
        if not changed or not self._file:
            return
        fcntl.lockf(self._file, fcntl.LOCK_EX)
        stored = self._read(self._file)
        for name in changed:
            if name in stored and name in self._start:
                three = (pickle.loads(data) for data in (self._start[name], now[name], stored[name]))
                stored[name] = pickle.dumps(_merged(*three), 3)
            else:
                stored[name] = now[name]
        self._file.seek(0)
        self._file.write(pickle.dumps(stored, 3))
        self._file.truncate()
        fcntl.lockf(self._file, fcntl.LOCK_UN)
        self._start = now
