"""Each easyblock's class, from any module below this one. It serves comparisons such as `isinstance`."""

import importlib.abc
import importlib.machinery
import sys
from types import ModuleType
from typing import Any, Optional

from blocksmith_bridge import engine
from easybuild.framework.easyblock import easyblock_class


def obtain_config_guess(*arguments: Any, **keywords: Any) -> str:
    return str(engine.ask("config_guess"))


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "obtain_config_guess":
            return obtain_config_guess
        found = easyblock_class(name) if name[0].isupper() else None
        if not found:
            raise AttributeError(name)
        return found


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any, target: Any = None) -> Optional[importlib.machinery.ModuleSpec]:
        parts = name.split(".")
        if parts[:2] != __name__.split(".") or len(parts) > 3 + (parts[2] == "generic"):
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


sys.meta_path.append(_Finder())
