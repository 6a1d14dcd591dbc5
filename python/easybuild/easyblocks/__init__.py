"""Each easyblock's class, from any module below this one. It serves `isinstance`, and nothing else."""

import importlib.abc
import importlib.machinery
import sys
from types import ModuleType
from typing import Any, Optional

from blocksmith_bridge import call, engine
from easybuild.framework.easyblock import Unit


class _Named(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Unit) and cls.__name__ in instance.easyblock_names()

    def __getattr__(cls, name: str) -> Any:
        call.no_attribute(cls.__name__, name, in_easybuild=not name.startswith("_"))

    def __setattr__(cls, name: str, value: Any) -> None:
        call.lacks(f"assignment to {cls.__name__}.{name}; write an easyblock that extends it")

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        call.lacks(f"{cls.__name__}()")


def obtain_config_guess(*arguments: Any, **keywords: Any) -> str:
    return str(engine.ask("config_guess"))


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "obtain_config_guess":
            return obtain_config_guess
        if name[0].isupper() and engine.ask("is_easyblock", name=name):
            return _Named(name, (), {})
        raise AttributeError(name)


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
