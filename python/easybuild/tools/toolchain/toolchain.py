from typing import Any, Dict, List, Optional

from blocksmith_bridge import call
from blocksmith_bridge.parameters import Parameters

SYSTEM_TOOLCHAIN_NAME = "system"


def is_system_toolchain(tc_name: str) -> bool:
    return tc_name in (SYSTEM_TOOLCHAIN_NAME, "dummy")


class Toolchain:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters

    @property
    def name(self) -> str:
        return str(self._parameters.get("toolchain")["name"])

    @property
    def version(self) -> str:
        return str(self._parameters.get("toolchain")["version"])

    @property
    def options(self) -> Dict[str, Any]:
        return _Options(self._parameters.ask("toolchain")["options"], self._parameters)

    @property
    def tcdeps(self) -> Optional[List[Dict[str, Any]]]:
        return list(self._parameters.ask("toolchain")["components"]) or None

    def _family(self, role: str) -> Optional[str]:
        family = self._parameters.ask("toolchain")["families"].get(role)
        return str(family) if family else None

    def comp_family(self) -> Optional[str]:
        return self._family("compiler")

    def mpi_family(self) -> Optional[str]:
        return self._family("mpi")

    def blas_family(self) -> Optional[str]:
        return self._family("blas")

    def lapack_family(self) -> Optional[str]:
        return self._family("lapack")

    COMPILER_FAMILY = property(comp_family)
    MPI_FAMILY = property(mpi_family)
    NAME = property(lambda self: self.name)

    def is_system_toolchain(self) -> bool:
        return is_system_toolchain(self.name)

    def as_dict(self) -> Dict[str, str]:
        return {"name": self.name, "version": self.version}

    def __str__(self) -> str:
        return f"{self.name}/{self.version}"

    def __getattr__(self, name: str) -> Any:
        call.no_attribute("toolchain", name, in_easybuild=not name.startswith("_"))

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "_parameters":
            call.lacks(f"assignment to toolchain.{name}")
        vars(self)[name] = value


class _Options(Dict[str, Any]):
    """A change goes to `toolchainopts`."""

    def __init__(self, options: Dict[str, Any], parameters: Parameters) -> None:
        super().__init__(options, **(parameters.get("toolchainopts") or {}))
        self._parameters = parameters

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self._parameters.set("toolchainopts", {**(self._parameters.get("toolchainopts") or {}), name: value})

    def update(self, *tables: Any, **more: Any) -> None:
        for name, value in dict(*tables, **more).items():
            self[name] = value
