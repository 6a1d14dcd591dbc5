"""Sees what hooks do to os.environ."""

import os
from typing import Any, Dict, Set

from blocksmith_bridge.call import Watcher

# Not only those that differ: a hook sees the user's variables, which a build gets only if the hook assigns them.
_touched: Set[str] = set()


def _noting(method: str) -> None:
    original = getattr(type(os.environ), method)

    def noted(table: Any, name: Any, *value: Any) -> None:
        original(table, name, *value)
        _touched.add(os.fsdecode(name))

    setattr(type(os.environ), method, noted)


_noting("__setitem__")
_noting("__delitem__")
_replaced_by: Dict[str, str] = {}


def replace(variables: Dict[str, str]) -> None:
    for name in [name for name in _touched.union(_replaced_by or os.environ) if name not in variables]:
        os.environ.pop(name, None)
    for name, text in variables.items():
        if name in _touched or _replaced_by.get(name) != text:
            os.environ[name] = text
    _replaced_by.clear()
    _replaced_by.update(variables)
    _touched.clear()


def watcher() -> Watcher:
    told: Dict[str, Any] = {name: os.environ.get(name) for name in _touched}

    def changes() -> Dict[str, Any]:
        now = {name: os.environ.get(name) for name in sorted(_touched)}
        news = {name: text for name, text in now.items() if name not in told or told[name] != text}
        told.update(news)
        return news

    return changes
