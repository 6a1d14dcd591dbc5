from typing import Any, Iterable, List, Optional

from blocksmith_bridge import call
from easybuild.base.fancylogger import Logger

DEVEL_MODULE_SUFFIX = "-easybuild-devel"


class ModuleNamingScheme:
    """A flat scheme that lacks only det_full_module_name."""

    REQUIRED_KEYS: Optional[List[str]] = None
    log = Logger()

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def is_sufficient(self, keys: Iterable[str]) -> bool:
        return self.REQUIRED_KEYS is not None and set(self.REQUIRED_KEYS) <= set(keys)

    def requires_toolchain_details(self) -> bool:
        return False

    def det_full_module_name(self, ec: Any) -> str:
        raise NotImplementedError(f"{type(self).__name__} must define det_full_module_name")

    def det_short_module_name(self, ec: Any) -> str:
        return self.det_full_module_name(ec)

    def det_install_subdir(self, ec: Any) -> str:
        return self.det_full_module_name(ec)

    def det_module_subdir(self, ec: Any) -> str:
        return ""

    def det_module_symlink_paths(self, ec: Any) -> List[str]:
        return [ec["moduleclass"]]

    def det_modpath_extensions(self, ec: Any) -> List[str]:
        return []

    def det_user_modpath_extensions(self, ec: Any) -> List[str]:
        return self.det_modpath_extensions(ec)

    def det_init_modulepaths(self, ec: Any) -> List[str]:
        return []

    def expand_toolchain_load(self, ec: Any = None) -> bool:
        return False

    def is_short_modname_for(self, short_modname: str, name: str) -> bool:
        return short_modname.split("/")[0] == name

    def __getattr__(self, name: str) -> Any:
        call.no_attribute(type(self).__name__, name, in_easybuild=False)
