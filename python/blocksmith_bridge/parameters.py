"""The parameters behind an EasyConfig: fetched when first used, and compared with what they were."""

from typing import Any, Dict, List, Optional

from blocksmith_bridge import call, engine
from blocksmith_bridge.spelling import as_in_easyconfig, plain

# Set when the hooks file is loaded.
core_defaults: Dict[str, Any] = {}
classic_names: Dict[str, str] = {}
# Core parameters to which some easyblocks give another default. To ask about all would slow each plan down.
_OF_EASYBLOCKS = ("exts_defaultclass", "exts_filter", "fix_python_shebang_for", "runtest")


class Parameters:
    """Of a recipe that was just read. `given` is what its file sets."""

    is_resolved = False

    def __init__(self, given: Dict[str, Any]) -> None:
        self._given = given
        self._held: Dict[str, Any] = {}
        self._before: Dict[str, Any] = {}

    def ask(self, query: str, **fields: Any) -> Any:
        identity = {key: self._given.get(key) for key in ("name", "version", "easyblock", "toolchain")}
        return engine.ask(query, recipe=identity, **fields)

    def names(self) -> List[str]:
        return sorted({*core_defaults, *self._given, *self._held} - {"local_variables"})

    def fetch(self, name: str) -> Any:
        """Raises Refused if there is no such parameter."""
        if name in self._given:
            return self._given[name]
        if name in core_defaults and name not in _OF_EASYBLOCKS:
            return core_defaults[name]
        try:
            return self.ask("default", name=name)
        except engine.Refused:
            if name not in core_defaults:
                raise
            return core_defaults[name]

    def expand(self, value: Any) -> Any:
        return value

    def get(self, name: str) -> Any:
        name = classic_names.get(name, name)
        if name not in self._held:
            value = self.fetch(name)
            self._held[name] = as_in_easyconfig(name, plain(value))
            self._before[name] = as_in_easyconfig(name, value)
        return self._held[name]

    def set(self, name: str, value: Any) -> None:
        name = classic_names.get(name, name)
        if name in core_defaults or name in self._given or self.is_resolved:
            self.get(name)
        self._held[name] = value

    def changes(self) -> Dict[str, Any]:
        if self._held == self._before:
            return {}
        changed = {name: value for name, value in self._held.items() if self._before.get(name, self) != value}
        self._before.update(_copied(changed))
        return dict(plain(changed))


class UnitParameters(Parameters):
    """Of the package that is being built, or of a part. Blocksmith has them, so each call starts afresh."""

    is_resolved = True

    def __init__(self, part: str = "") -> None:
        super().__init__({})
        self._part = part
        self._watched_by: Optional[call.Call] = None

    def get(self, name: str) -> Any:
        if self._watched_by is not call.current:
            self._watched_by = call.current
            self._held.clear()
            self._before.clear()
            call.current.watchers.append(
                ("part_parameters/" + self._part if self._part else "parameters", self.changes)
            )
        return super().get(name)

    def ask(self, query: str, **fields: Any) -> Any:
        return engine.ask(query, part=self._part, **fields)

    def names(self) -> List[str]:
        return list(self.ask("parameter_names"))

    def fetch(self, name: str) -> Any:
        return self.ask("parameter", name=name)

    def expand(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.ask("expand", name=value) if "%" in value else value
        if isinstance(value, dict):
            return {self.expand(key): self.expand(item) for key, item in value.items()}
        return type(value)(map(self.expand, value)) if type(value) in (list, tuple) else value


def _copied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _copied(item) for key, item in value.items()}
    return type(value)(map(_copied, value)) if type(value) in (list, tuple, set) else value
