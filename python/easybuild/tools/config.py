"""EasyBuild's build options, which are Blocksmith's settings."""

import os
from typing import Any, Dict, List, Optional

from blocksmith_bridge import call, engine

ERROR, IGNORE, WARN = "error", "ignore", "warn"

_updated: Dict[str, Any] = {}


def forget_options() -> None:
    """A change holds for one package."""
    _updated.clear()


def watch_options() -> call.Watcher:
    changes = call.table_watcher(lambda: {key: [value] for key, value in _updated.items()})
    return lambda: {key.replace("_", "-"): _as_typed(value) for key, (value,) in changes().items()}


def _as_typed(value: Any) -> Optional[str]:
    if isinstance(value, dict):
        return ";".join(f"{compiler}:{flags}" for compiler, flags in value.items())
    if isinstance(value, (list, tuple)):
        return ",".join(map(str, value))
    return None if value is None else str(value)


def build_option(key: str, **keywords: Any) -> Any:
    if key in _updated:
        return _updated[key]
    try:
        value = engine.ask("option", name=key.replace("_", "-"))
    except engine.Refused:
        return keywords["default"] if "default" in keywords else call.lacks(f"build option {key!r}")
    if value and key in ("rpath_override_dirs", "hooks"):
        return ":".join(value)
    if value and key == "optarch" and ":" in value:
        return dict(part.split(":", 1) for part in value.split(";"))
    return value


def update_build_option(key: str, value: Any) -> Any:
    earlier = build_option(key)
    _updated[key] = value
    return earlier


def install_path(typ: Optional[str] = None) -> str:
    if typ not in (None, "software", "mod", "modules"):
        call.lacks(f"install_path({typ!r})")
    return str(engine.ask("places")["software" if typ in (None, "software") else "modules"])


def build_path() -> str:
    return str(engine.ask("places")["build"])


def source_paths() -> List[str]:
    return list(engine.ask("places")["sources"])


def log_path(ec: Any = None) -> str:
    """Within an install."""
    return ".blocksmith"


def get_module_syntax() -> str:
    return "Lua"


def get_modules_tool() -> str:
    return "Lmod"


def get_module_naming_scheme() -> str:
    return str(build_option("module_naming_scheme"))


class ConfigurationVariables:
    def __getitem__(self, key: str) -> Any:
        places = {"buildpath": build_path, "sourcepath": source_paths, "module_syntax": get_module_syntax}
        if key == "installpath":
            return build_option(key) or os.path.normpath(build_option("prefix"))
        return places[key]() if key in places else build_option(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key]
