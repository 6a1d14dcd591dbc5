import functools
from typing import Any, Dict, List, Optional

from blocksmith_bridge import call
from blocksmith_bridge.parameters import Parameters

SYSTEM_TOOLCHAIN_NAME = "system"


def is_system_toolchain(tc_name: str) -> bool:
    return tc_name in (SYSTEM_TOOLCHAIN_NAME, "dummy")


class _StandsFor(type):
    def __eq__(cls, other: Any) -> bool:
        return other is cls or other is cls.__bases__[0]

    def __hash__(cls) -> int:
        return hash(cls.__bases__[0])


@functools.lru_cache(maxsize=None)
def _class_with_subtoolchains(name: str) -> type:
    """In EasyBuild a toolchain's class derives from those below it, which is how hooks compare toolchains."""
    from easybuild.toolchains import catalog, toolchain_class  # noqa: PLC0415, since few hooks need them

    names = [name]
    for each in names:
        below = (choices[0] for choices in catalog()["definitions"][each]["subtoolchains"])
        names += [other for other in below if other not in names and not is_system_toolchain(other)]
    return _StandsFor(name, tuple(map(toolchain_class, names)), {})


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
        return [each for each in self._parameters.ask("toolchain")["components"] if not each["filtered"]] or None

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
    __class__ = property(lambda self: _class_with_subtoolchains(self.name))  # type: ignore[assignment]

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
