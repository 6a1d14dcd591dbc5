import os
from typing import Any, Dict, List

from blocksmith_bridge import call
from blocksmith_bridge.parameters import UnitParameters
from easybuild.base.fancylogger import Logger
from easybuild.framework.easyconfig.easyconfig import EasyConfig

_LACKING = """build_in_installdir comp_instances dry_run_msg ext_instances exts exts_all group hooks iter_opts
    loaded_modules logfile module_generator module_load_environment modules_footer modules_header modules_tool patches
    skip src""".split()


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

    def watch(self, this: call.Call, kind: str) -> None:
        parameters = self.cfg.parameters
        assert isinstance(parameters, UnitParameters)
        parameters.forget()
        this.watchers.append((kind, parameters.changes))

    def easyblock_names(self) -> List[str]:
        return list(self.cfg.parameters.ask("unit")["easyblocks"])

    def __getattr__(self, name: str) -> Any:
        call.no_attribute("self", name, _is_easybuilds(name))

    def __setattr__(self, name: str, value: Any) -> None:
        if _is_easybuilds(name):
            call.lacks(f"assignment to self.{name}")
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

    def watch(self, this: call.Call, kind: str) -> None:
        super().watch(this, kind)
        this.watchers.append(("initial_environment", call.table_watcher(lambda: self.initial_environ)))


def easyblock_for(cfg: EasyConfig) -> EasyBlock:
    """Of a class with EasyBuild's name for it, which hooks look at."""
    kind = type(cfg.parameters.ask("unit")["easyblocks"][0], (EasyBlock,), {})
    package: EasyBlock = kind(cfg)
    return package
