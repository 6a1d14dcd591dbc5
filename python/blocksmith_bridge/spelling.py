"""Between Blocksmith's one spelling of each parameter and the tuples that an easyconfig has."""

from typing import Any, Callable, Dict

EXTERNAL_MODULE = "EXTERNAL_MODULE"


def _dependency(item: Any) -> Any:
    if isinstance(item, list):
        return [_dependency(each) for each in item]
    if "external" in item:
        return (item["external"], EXTERNAL_MODULE)
    parts = [item["name"], item["version"], item.get("versionsuffix", "")]
    toolchain = item.get("toolchain")
    if toolchain:
        parts.append(dict(toolchain) if toolchain["name"] == "system" else (toolchain["name"], toolchain["version"]))
    return tuple(parts if toolchain or parts[2] else parts[:2])


def _child(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    options = _table({key: value for key, value in item.items() if key not in ("name", "version")})
    if "version" not in item:
        return item["name"]
    return (item["name"], item["version"], options) if options else (item["name"], item["version"])


def _patch(item: Any) -> Any:
    if isinstance(item, dict) and len(item) == 2:
        for key in ("level", "sourcepath" if item["name"].endswith(".patch") else "copy"):
            if key in item:
                return (item["name"], item[key])
    return item


def _alternatives(item: Any) -> Any:
    if isinstance(item, list):
        return [_alternatives(each) for each in item]
    if not isinstance(item, dict):
        return item
    if list(item) == ["any"]:
        return tuple(_alternatives(item["any"]))
    return {key: _alternatives(value) for key, value in item.items()}


def _pair(item: Any) -> Any:
    return tuple(item) if isinstance(item, list) else item


def _table(parameters: Dict[str, Any]) -> Dict[str, Any]:
    return {name: as_in_easyconfig(name, value) for name, value in parameters.items()}


_ITEMS: Dict[str, Callable[[Any], Any]] = {
    "dependencies": _dependency,
    "builddependencies": _dependency,
    "hiddendependencies": _dependency,
    "exts_list": _child,
    "components": _child,
    "patches": _patch,
    "postinstallpatches": _patch,
    "source_urls": _pair,
    "sanity_check_commands": _pair,
}


def as_in_easyconfig(name: str, value: Any) -> Any:
    if name in _ITEMS and isinstance(value, list):
        return [_ITEMS[name](item) for item in value]
    if name in ("checksums", "osdependencies", "sanity_check_paths"):
        return _alternatives(value)
    if name == "exts_filter":
        return _pair(value)
    if name in ("exts_default_options", "default_component_specs") and isinstance(value, dict):
        return _table(value)
    return value


def plain(value: Any, marks_tuples: bool = False) -> Any:
    """A copy that JSON can hold. Blocksmith reads every spelling, but among checksums a tuple is no list."""
    if isinstance(value, dict):
        return {str(key): plain(item, marks_tuples or key == "checksums") for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        items = [plain(item, marks_tuples) for item in (sorted(value) if isinstance(value, set) else value)]
        is_typed = len(items) == 2 and isinstance(items[0], str) and len(items[0]) < 8  # ("md5", ...)
        return {"any": items} if marks_tuples and isinstance(value, tuple) and not is_typed else items
    return value if value is None or isinstance(value, (bool, int, float, str)) else str(value)
