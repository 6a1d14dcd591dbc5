from typing import Any, Dict

from easybuild.framework.easyblock import EasyBlock, Unit
from easybuild.framework.easyconfig.easyconfig import EasyConfig


class Extension(Unit):
    """What the hooks around a single extension get."""

    is_extension = True

    def __init__(self, master: EasyBlock, cfg: EasyConfig) -> None:
        super().__init__(cfg)
        self.master = master

    @property
    def options(self) -> Dict[str, Any]:
        return _Options(self.cfg, self.cfg.parameters.ask("unit")["own_parameters"])


class _Options(Dict[str, Any]):
    def __init__(self, cfg: EasyConfig, names: Any) -> None:
        super().__init__({name: cfg[name] for name in names if name not in ("name", "version")})
        self._cfg = cfg

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self._cfg[name] = value

    def update(self, *tables: Any, **more: Any) -> None:
        for name, value in dict(*tables, **more).items():
            self[name] = value
