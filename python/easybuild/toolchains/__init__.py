"""A class for each toolchain that Blocksmith defines in TOML, and for each part. They serve only to derive from."""

import functools
import importlib.abc
import importlib.machinery
import re
import sys
from types import ModuleType
from typing import Any, Dict, Optional, Type

from blocksmith_bridge import engine

# The part that each of EasyBuild's components is, by its module and class.
COMPONENTS = dict(
    entry.split("=")
    for entry in """
    compiler.gcc.Gcc=gcc compiler.inteliccifort.IntelIccIfort=intel compiler.intel_compilers.IntelCompilers=intel
    compiler.llvm_compilers.LLVMCompilers=llvm compiler.clang.Clang=clang-gcc compiler.pgi.Pgi=pgi
    compiler.nvhpc.NVHPC=nvidia compiler.nvidia_compilers.NvidiaCompilers=nvidia compiler.cuda.Cuda=cuda
    compiler.ibmxl.IBMXL=ibm-xl compiler.fujitsu.FujitsuCompiler=fujitsu compiler.systemcompiler.SystemCompiler=system
    compiler.craype.CrayPECompiler=any-cray compiler.craype.CrayPEGCC=cray-gnu compiler.craype.CrayPECray=cray-cce
    compiler.craype.CrayPEIntel=cray-intel compiler.craype.CrayPEPGI=cray-pgi nvhpc.NVHPCToolchain=nvidia
    mpi.openmpi.OpenMPI=openmpi mpi.mpich.Mpich=mpich mpi.mpich2.Mpich2=mpich2 mpi.mvapich2.Mvapich2=mvapich2
    mpi.intelmpi.IntelMPI=intel-mpi mpi.psmpi.Psmpi=psmpi mpi.craympich.CrayMPICH=cray-mpich
    mpi.spectrummpi.SpectrumMPI=spectrum-mpi mpi.qlogicmpi.QLogicMPI=qlogic-mpi mpi.nvhpcx.NVHPCX=nvhpc-mpi
    mpi.mpitrampoline.MPItrampoline=mpitrampoline mpi.fujitsumpi.FujitsuMPI=fujitsu-mpi
    linalg.flexiblas.FlexiBLAS=flexiblas linalg.openblas.OpenBLAS=openblas linalg.blis.Blis=blis
    linalg.flame.Flame=libflame linalg.lapack.Lapack=lapack linalg.atlas.Atlas=atlas linalg.acml.Acml=acml
    linalg.scalapack.ScaLAPACK=scalapack linalg.intelmkl.IntelMKL=mkl linalg.libsci.LibSci=cray-libsci
    linalg.nvblas.NVBLAS=nvhpc-math linalg.nvscalapack.NVScaLAPACK=nvhpc-math linalg.fujitsussl.FujitsuSSL=fujitsu-ssl
    fft.fftw.Fftw=fftw fft.intelfftw.IntelFFTW=mkl fft.fujitsufftw.FujitsuFFTW=fftw
    """.split()
)
KINDS = ("compiler", "mpi", "linalg", "fft")


class Declared:
    """`_definition` is as in TOML. A site's class has none of its own."""

    _definition: Dict[str, Any] = {"parts": []}
    SUBTOOLCHAIN: Any = None
    OPTIONAL = False

    def __init__(self, version: str = "", **keywords: Any) -> None:
        self.name, self.version = getattr(self, "NAME", None), version

    def comp_family(self) -> Optional[str]:
        return getattr(self, "COMPILER_FAMILY", None)

    def mpi_family(self) -> Optional[str]:
        return getattr(self, "MPI_FAMILY", None)


@functools.lru_cache(maxsize=None)
def catalog() -> Any:
    """ToolchainCatalog in src/bridge/site_classes.cpp"""
    return engine.ask("toolchain_catalog")


def _bare(name: str) -> str:
    return re.sub(r"[-_]|toolchain$", "", name.lower())


def _made(class_name: str, definition: Dict[str, Any], **attributes: Any) -> Type[Declared]:
    for part in (catalog()["parts"][name] for name in definition["parts"]):
        prefixes = {"cuda": ["compiler_cuda"], "library": part["libraries"]}.get(part["role"], [part["role"]])
        software = [attributes["NAME"]] if attributes.get("NAME") in part["software"] else part["software"][-1:]
        attributes.update({f"{prefix.upper()}_MODULE_NAME": software for prefix in prefixes})
        attributes.update({f"{prefix.upper()}_FAMILY": part["family"] for prefix in prefixes if part["family"]})
    return type(class_name, (Declared,), dict(attributes, _definition=definition))


@functools.lru_cache(maxsize=None)
def toolchain_class(name: str) -> Type[Declared]:
    """Raises KeyError if there is no such toolchain."""
    definition = catalog()["definitions"][name]
    below = [each[0] if len(each) == 1 else tuple(each) for each in definition["subtoolchains"]]
    return _made(name, definition, NAME=name, SUBTOOLCHAIN=below, OPTIONAL=definition["optional"])


@functools.lru_cache(maxsize=None)
def component_class(class_name: str, part: str) -> Type[Declared]:
    if class_name == "NVHPCToolchain":  # the compilers alone
        return _made(class_name, {"parts": [part]}, NAME="NVHPC", SUBTOOLCHAIN=["GCCcore", "system"])
    return _made(class_name, {"parts": [part]})


def _toolchain_in(module: str) -> Optional[str]:
    return next((name for name in catalog()["definitions"] if _bare(name) == _bare(module)), None)


def parts_in(module: str) -> Dict[str, str]:
    """By class. `module` is such as "mpi.openmpi"."""
    return {key.rpartition(".")[2]: part for key, part in COMPONENTS.items() if key.rpartition(".")[0] == module}


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        module = self.__name__[len(__name__) + 1 :]
        if name in parts_in(module):
            return component_class(name, parts_in(module)[name])
        toolchain = _toolchain_in(module)
        if toolchain and name[0].isupper() and _bare(name) == _bare(toolchain):
            return toolchain_class(toolchain)
        raise AttributeError(name)


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any, target: Any = None) -> Optional[importlib.machinery.ModuleSpec]:
        module = name[len(__name__) + 1 :]
        if not name.startswith(__name__ + ".") or not (module in KINDS or parts_in(module) or _toolchain_in(module)):
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=module in KINDS)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


sys.meta_path.append(_Finder())
