"""The parameters behind an EasyConfig: fetched when first used, and compared with what they were."""

from typing import Any, Dict, List

from blocksmith_bridge import engine
from blocksmith_bridge.spelling import as_in_easyconfig, plain

# Set when the hooks file is loaded.
core_defaults: Dict[str, Any] = {}
classic_names: Dict[str, str] = {}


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
        return core_defaults[name] if name in core_defaults else self.ask("default", name=name)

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
    """Of the package or extension that is being built. Blocksmith has them, so each call starts afresh."""

    is_resolved = True

    def __init__(self, of_part: bool) -> None:
        super().__init__({})
        self._of_part = of_part

    def forget(self) -> None:
        self._held.clear()
        self._before.clear()

    def ask(self, query: str, **fields: Any) -> Any:
        return engine.ask(query, of_part=self._of_part, **fields)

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
