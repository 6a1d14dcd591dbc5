"""The levels of docs/details/modules.md, as methods that a site can override. src/resolve/levels.cpp has them too."""

from typing import Any, Dict, List, Optional, Tuple

from easybuild.tools.build_log import EasyBuildError
from easybuild.tools.module_naming_scheme.mns import ModuleNamingScheme
from easybuild.tools.module_naming_scheme.toolchain import det_toolchain_compilers, det_toolchain_mpi

CORE, COMPILER, MPI, TOOLCHAIN, GCCCORE = "Core", "Compiler", "MPI", "Toolchain", "GCCcore"
MODULECLASS_COMPILER, MODULECLASS_MPI, MODULECLASS_TOOLCHAIN = "compiler", "mpi", "toolchain"
CRAY_TOOLCHAIN_NAME_PREFIXES = ("Cray", "cpe")

# Compilers whose level is not NAME/VERSION, by their sorted names. Sites add to it.
COMP_NAME_VERSION_TEMPLATES = {
    **{name: ("intel", f"%({name})s") for name in ("iccifort", "intel-compilers")},
    **{f"CUDA,{name}": ("intel-CUDA", f"%({name})s-%(CUDA)s") for name in ("iccifort", "intel")},
    "CUDA,GCC": ("GCC-CUDA", "%(GCC)s-%(CUDA)s"),
    "CUDA,icc,ifort": ("intel-CUDA", "%(icc)s-%(CUDA)s"),
    "Clang,GCC": ("Clang-GCC", "%(Clang)s-%(GCC)s"),
    "icc,ifort": ("intel", "%(icc)s"),
    "xlc,xlf": ("xlcxlf", "%(xlc)s"),
}
_TWINS = {"icc": "ifort", "ifort": "icc", "xlc": "xlf", "xlf": "xlc"}


def _level_of(versions: Dict[str, str]) -> Optional[Tuple[str, str]]:
    known = COMP_NAME_VERSION_TEMPLATES.get(",".join(sorted(versions)))
    return (known[0], known[1] % versions) if known else None


class HierarchicalMNS(ModuleNamingScheme):
    REQUIRED_KEYS = ["name", "versionprefix", "version", "versionsuffix", "toolchain", "moduleclass"]

    def requires_toolchain_details(self) -> bool:
        return True

    def det_full_version(self, ec: Any) -> str:
        return f"{ec.get('versionprefix') or ''}{ec['version']}{ec['versionsuffix']}"

    def det_short_module_name(self, ec: Any) -> str:
        return f"{ec['name']}/{self.det_full_version(ec)}"

    def det_full_module_name(self, ec: Any) -> str:
        level = self.det_module_subdir(ec).rstrip("/")
        return (level and level + "/") + self.det_short_module_name(ec)

    def det_toolchain_compilers_name_version(self, tc_comps: Optional[List[Any]]) -> Optional[Tuple[str, str]]:
        versions = {each["name"]: self.det_full_version(each) for each in tc_comps or [] if each}
        level = _level_of(versions)
        if not level and len(versions) > 1:
            raise EasyBuildError("no level is known for the compilers %s together", " and ".join(versions))
        return level or next(iter(versions.items()), None)

    def det_module_subdir(self, ec: Any) -> str:
        if ec.toolchain.is_system_toolchain():
            return CORE
        compiler = self.det_toolchain_compilers_name_version(det_toolchain_compilers(ec))
        if not compiler:
            return "/".join([TOOLCHAIN, ec.toolchain.name, ec.toolchain.version])
        mpi = det_toolchain_mpi(ec)
        return "/".join([MPI, *compiler, mpi["name"], self.det_full_version(mpi)] if mpi else [COMPILER, *compiler])

    def det_modpath_extensions(self, ec: Any) -> List[str]:
        name, version, module_class = ec["name"], self.det_full_version(ec), ec["moduleclass"]
        below = self.det_toolchain_compilers_name_version(det_toolchain_compilers(ec))
        if module_class == MODULECLASS_COMPILER or (name == "CUDA" and not ec.toolchain.is_system_toolchain()):
            own = {name: version, _TWINS.get(name, name): version}
            stacked = {"GCC" if below[0] == GCCCORE else below[0]: below[1], **own} if below else own
            level = _level_of(own) or _level_of(stacked)
            if not level and name in ("CUDA", "Clang"):
                raise EasyBuildError("%s needs a toolchain with GCC, to name the directory it adds to MODULEPATH", name)
            return ["/".join([COMPILER, *(level or (name, version))])]
        if module_class == MODULECLASS_MPI:
            if not below:
                raise EasyBuildError(
                    "%s needs a toolchain with a compiler, to name the directory it adds to MODULEPATH", name
                )
            return ["/".join([MPI, *below, name, version])]
        is_cray = module_class == MODULECLASS_TOOLCHAIN and name.startswith(CRAY_TOOLCHAIN_NAME_PREFIXES)
        return ["/".join([TOOLCHAIN, name, ec["version"]])] if is_cray and not below else []

    def det_module_symlink_paths(self, ec: Any) -> List[str]:
        return []

    def det_init_modulepaths(self, ec: Any) -> List[str]:
        return [CORE]

    def expand_toolchain_load(self, ec: Any = None) -> bool:
        return True
