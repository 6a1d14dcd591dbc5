from typing import Any

from easybuild.tools.module_naming_scheme.easybuild_mns import EasyBuildMNS


class CategorizedModuleNamingScheme(EasyBuildMNS):
    """Flat, with the module class first: bio/BLAST/2.14.1."""

    REQUIRED_KEYS = ["name", "version", "versionsuffix", "toolchain", "moduleclass"]

    def det_full_module_name(self, ec: Any) -> str:
        return f"{ec['moduleclass']}/{super().det_full_module_name(ec)}"

    def is_short_modname_for(self, short_modname: str, name: str) -> bool:
        return short_modname.split("/")[1:2] == [name]
