"""Asks a naming scheme about modules."""

import importlib
import pkgutil
from typing import Any, Dict, List, Optional, Tuple, Type

from easybuild.framework.easyconfig.easyconfig import EasyConfig
from easybuild.tools import module_naming_scheme
from easybuild.tools.build_log import EasyBuildError
from easybuild.tools.module_naming_scheme.mns import ModuleNamingScheme

from blocksmith_bridge.call import Call
from blocksmith_bridge.engine import Message
from blocksmith_bridge.parameters import Parameters

PACKAGE = module_naming_scheme.__name__
KEYS_OF_A_DEPENDENCY = ["name", "version", "versionsuffix", "toolchain", "hidden"]

_scheme = ModuleNamingScheme()


class _Fetched(Parameters):
    """With their templates expanded."""

    def fetch(self, name: str) -> Any:
        return self._given[name] if name in self._given else self.ask("parameter", name=name)

    def names(self) -> List[str]:
        return list(self.ask("parameter_names"))


class Subject(EasyConfig):
    """What a scheme gets as `ec`."""

    def __init__(self, request: Message) -> None:
        super().__init__(_Fetched(request["parameters"]), request["file"])
        self.hidden = request["parameters"]["hidden"]
        self.toolchain_compilers = request["compilers"]
        self.toolchain_mpi = request["mpi"]

    def get_ref(self, key: str) -> Any:
        if key in ("dependencies", "builddependencies"):
            return self.dependencies(build_only=key != "dependencies", runtime_only=key == "dependencies")
        return super().get_ref(key)

    def dependencies(self, build_only: bool = False, runtime_only: bool = False) -> List[Any]:
        found = self.parameters.ask("dependencies")
        return [each for each in found if not (runtime_only if each["build_only"] else build_only)]


def _schemes_in(modules: List[str]) -> Dict[str, Type[ModuleNamingScheme]]:
    return {
        name: value
        for module in modules
        for name, value in vars(importlib.import_module(module)).items()
        if isinstance(value, type) and issubclass(value, ModuleNamingScheme) and value.__module__ == module
    }


def choose(name: str, site_modules: List[str]) -> Message:
    """ChosenScheme in src/bridge/site_classes.cpp"""
    global _scheme
    ours = [f"{PACKAGE}.{module.name}" for module in pkgutil.iter_modules(module_naming_scheme.__path__)]
    known = {**_schemes_in(ours), **_schemes_in(site_modules)}
    if name not in known:
        return {"known": sorted(set(known) - {"ModuleNamingScheme"})}
    _scheme = known[name]()
    needs_recipes = _scheme.requires_toolchain_details() or not _scheme.is_sufficient(KEYS_OF_A_DEPENDENCY)
    sites = [each.__module__ for each in known[name].__mro__ if each.__module__ in site_modules]
    file = importlib.import_module(sites[0]).__file__ if sites else ""
    return {"file": file, "needs_recipes": bool(needs_recipes)}


def _texts(method: str, ec: Subject) -> List[str]:
    paths = getattr(_scheme, method)(ec)
    if not isinstance(paths, (list, tuple)) or not all(isinstance(path, str) for path in paths):
        raise EasyBuildError("%s must return a list of texts, not %r", method, paths)
    return [path.rstrip("/") for path in paths if path]


def _names(ec: Subject) -> Message:
    full, short = _scheme.det_full_module_name(ec), _scheme.det_short_module_name(ec)
    if not isinstance(full, str) or not isinstance(short, str):
        raise EasyBuildError("a module's names must be texts, not %r and %r", full, short)
    return {"module": full, "short_name": short}


def _places(ec: Subject, short_name: str, software: str, into: Message) -> None:
    into["entry_levels"] = _texts("det_init_modulepaths", ec)
    into["links"] = _texts("det_module_symlink_paths", ec)
    into["loads_components"] = bool(_scheme.expand_toolchain_load(ec=ec))
    if ec["include_modpath_extensions"]:
        into["opened_levels"] = _texts("det_modpath_extensions", ec)
        into["user_levels"] = _texts("det_user_modpath_extensions", ec)
    if not _scheme.is_short_modname_for(short_name, software):
        raise EasyBuildError("is_short_modname_for says that %s is no module of %s", short_name, software)


def name_module(request: Message) -> Tuple[Call, Optional[Message]]:
    """The names are returned even if the rest fails, since that matters only for a package that is built."""
    ec, renamed = Subject(request), Subject(request)
    renamed["name"] = request["other_name"] or ec.name
    this = Call()
    result = this.run(lambda: _names(renamed))
    if result and not this.failure:
        this.run(lambda: _places(ec, result["short_name"], renamed.name, result))
    return this, result
