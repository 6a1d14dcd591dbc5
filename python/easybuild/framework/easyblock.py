import functools
import os
from typing import Any, Dict, List, Optional

from blocksmith_bridge import call, engine
from blocksmith_bridge.parameters import UnitParameters
from easybuild.base.fancylogger import Logger
from easybuild.framework.easyconfig.easyconfig import EasyConfig, Settled

_LACKING = """build_in_installdir dry_run_msg exts exts_all group hooks iter_opts loaded_modules logfile
    module_generator module_load_environment modules_footer modules_header modules_tool patches skip src""".split()
# Attributes that only one easyblock has, with those that extend it.
_OWNERS = {"comp_instances": "Bundle", "cuda": "EB_LAMMPS", "deps": "EB_LLVM"}


def _fact(name: str) -> Any:
    def refuse(unit: Any, value: Any) -> None:
        call.lacks(f"assignment to self.{name}")

    return property(lambda unit: unit.cfg.parameters.ask("unit")[name], refuse)


def _is_easybuilds(name: str) -> bool:
    return name in _LACKING or name.endswith("_step") or name.startswith(("make_", "load_", "sanity_check"))


class Unit:
    """What a package and an extension have in common. A hook may add attributes of its own."""

    dry_run = False
    name, version, installdir = _fact("name"), _fact("version"), _fact("installdir")
    start_dir, builddir = _fact("start_dir"), _fact("builddir")

    def __init__(self, cfg: EasyConfig) -> None:
        self.cfg = cfg
        self.log = Logger()
        self.toolchain = cfg.toolchain

    def easyblock_names(self) -> List[str]:
        return list(self.cfg.parameters.ask("unit")["easyblocks"])

    def _owns(self, name: str) -> bool:
        return name in _OWNERS and _OWNERS[name] in self.easyblock_names()

    def _parts(self, kind: str) -> List[Any]:
        return []

    def __getattr__(self, name: str) -> Any:
        if not self._owns(name):
            call.no_attribute("self", name, _is_easybuilds(name))
        if name == "comp_instances":
            return _Parts((part.cfg, part) for part in self._parts("component"))
        if name == "cuda":
            return os.getenv("EBROOTCUDA") or False
        return vars(self).setdefault(name, _Dependencies(self.cfg))

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "deps" and self._owns(name):
            self.deps[:] = list(value)
        elif _is_easybuilds(name) or name == "ext_instances" or self._owns(name):
            call.lacks(f"assignment to self.{name}")
        else:
            super().__setattr__(name, value)


class EasyBlock(Unit):
    """What a step hook gets as `self`."""

    iter_idx, iter_cnt = _fact("iter_idx"), _fact("iter_cnt")
    install_subdir, installdir_mod = _fact("install_subdir"), _fact("installdir_mod")
    full_mod_name, short_mod_name = _fact("full_mod_name"), _fact("short_mod_name")
    mod_subdir, mod_filepath = _fact("mod_subdir"), _fact("mod_filepath")
    is_extension = False

    def __init__(self, cfg: EasyConfig) -> None:
        super().__init__(cfg)
        self.initial_environ: Dict[str, str] = dict(os.environ)
        self._known_parts: Dict[str, Unit] = {}

    def watch(self, this: call.Call) -> None:
        this.watchers.append(("initial_environment", call.table_watcher(lambda: self.initial_environ)))
        for unit in (self, *self._known_parts.values()):
            if isinstance(vars(unit).get("deps"), _Dependencies):
                unit.deps.watch(this)

    def part(self, key: str) -> Unit:
        """Such as "component 0". It is the same object in each hook."""
        from easybuild.framework.extension import Extension  # noqa: PLC0415, since that needs this file

        if key not in self._known_parts:
            cfg = EasyConfig(UnitParameters(key), self.cfg.path)
            vars(cfg).update(self.cfg.own_attributes())
            part = self._known_parts[key] = Extension(self, cfg) if key.startswith("extension") else easyblock_for(cfg)
            vars(part)["initial_environ"] = self.initial_environ
        return self._known_parts[key]

    def _parts(self, kind: str) -> List[Any]:
        return [self.part(f"{kind} {index}") for index in range(self.cfg.parameters.ask("unit")[kind + "s"])]

    @property
    def ext_instances(self) -> List[Any]:
        return _Parts(self._parts("extension"))


class _Parts(Settled):
    what = "components or extensions"


class _Dependencies(List[str]):
    """The names of the run-time dependencies, in lower case. A hook adds software that has no module."""

    def __init__(self, cfg: EasyConfig) -> None:
        super().__init__(each["name"].lower() for each in cfg.dependencies(runtime_only=True))
        self.watch(call.current)

    def watch(self, this: call.Call) -> None:
        changes = call.table_watcher(lambda: dict.fromkeys(self, True))
        this.watchers.append(("dependencies", lambda: {name: bool(has) for name, has in changes().items()}))


class _EasyBlockClass(type):
    """Stands for an easyblock in comparisons. It has none of its methods."""

    def mro(cls) -> List[type]:
        own = type.mro(cls)
        return [own[0], *vars(cls).get("_ancestors", ()), *own[1:]]

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Unit) and cls.__name__ in instance.easyblock_names()

    def __getattr__(cls, name: str) -> Any:
        call.no_attribute(cls.__name__, name, in_easybuild=not name.startswith("_"))

    def __setattr__(cls, name: str, value: Any) -> None:
        call.lacks(f"assignment to {cls.__name__}.{name}; write an easyblock that extends it")

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        call.lacks(f"{cls.__name__}()")


@functools.lru_cache(maxsize=None)
def _class_named(name: str) -> Optional[type]:
    found = engine.ask("easyblock", name=name)
    if not found:
        return None
    ancestors = [each for each in map(_class_named, found["ancestors"]) if each]
    return _EasyBlockClass(name, (EasyBlock,), {"_ancestors": ancestors, "__module__": "easybuild.easyblocks"})


def easyblock_class(name: Optional[str], software: str = "") -> Optional[type]:
    """By EasyBuild's name for it, or else the one that is named after the software."""
    name = name or (engine.ask("easyblock", recipe={"name": software}) or {}).get("name")
    return _class_named(name) if name else None


def easyblock_for(cfg: EasyConfig) -> EasyBlock:
    kind: Any = _class_named(cfg.parameters.ask("unit")["easyblocks"][0])
    package: EasyBlock = type.__call__(kind, cfg)
    return package
