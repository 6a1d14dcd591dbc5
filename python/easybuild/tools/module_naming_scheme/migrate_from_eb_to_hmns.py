from typing import Any

from easybuild.tools.module_naming_scheme.easybuild_mns import EasyBuildMNS
from easybuild.tools.module_naming_scheme.hierarchical_mns import HierarchicalMNS


class MigrateFromEBToHMNS(HierarchicalMNS):
    """A hierarchy over the installs of a flat tree."""

    def det_install_subdir(self, ec: Any) -> str:
        return EasyBuildMNS().det_full_module_name(ec)
