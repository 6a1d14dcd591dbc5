from typing import Any

from easybuild.tools.module_naming_scheme.mns import ModuleNamingScheme
from easybuild.tools.module_naming_scheme.utilities import det_full_ec_version


class EasyBuildMNS(ModuleNamingScheme):
    REQUIRED_KEYS = ["name", "version", "versionsuffix", "toolchain"]

    def det_full_module_name(self, ec: Any) -> str:
        return f"{ec['name']}/{det_full_ec_version(ec)}"
