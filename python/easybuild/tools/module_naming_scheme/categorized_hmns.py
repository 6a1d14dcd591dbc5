from typing import Any, List

from easybuild.tools.config import build_option
from easybuild.tools.module_naming_scheme.hierarchical_mns import HierarchicalMNS


class CategorizedHMNS(HierarchicalMNS):
    """Each level is split into one for each module class. Users' own levels are not."""

    def categorize_paths(self, basepaths: List[str]) -> List[str]:
        classes = build_option("valid_module_classes")
        return [f"{level}/{module_class}" for level in basepaths for module_class in classes]

    def det_module_subdir(self, ec: Any) -> str:
        return f"{super().det_module_subdir(ec)}/{ec['moduleclass']}"

    def det_init_modulepaths(self, ec: Any) -> List[str]:
        return self.categorize_paths(super().det_init_modulepaths(ec))

    def det_modpath_extensions(self, ec: Any) -> List[str]:
        return self.categorize_paths(super().det_modpath_extensions(ec))

    def det_user_modpath_extensions(self, ec: Any) -> List[str]:
        return super().det_modpath_extensions(ec)
