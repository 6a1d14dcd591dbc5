import os
from typing import Any, Dict, Tuple

from blocksmith_bridge.spelling import EXTERNAL_MODULE
from easybuild.tools import systemtools

EXTERNAL_MODULE_MARKER = EXTERNAL_MODULE


class _Constants(Dict[str, Tuple[Any, str]]):
    """Each with its help text. The host is looked at only if a constant needs it."""

    def __missing__(self, name: str) -> Tuple[Any, str]:
        of_host = {
            "ARCH": lambda: systemtools.target_host()["cpu"]["arch"],
            "OS_NAME": systemtools.get_os_name,
            "OS_VERSION": systemtools.get_os_version,
        }
        return of_host[name](), ""


EASYCONFIG_CONSTANTS = _Constants(
    SYSTEM=({"name": "system", "version": "system"}, ""),
    EXTERNAL_MODULE=(EXTERNAL_MODULE, ""),
    HOME=(os.path.expanduser("~"), ""),
    OS_TYPE=(systemtools.LINUX, ""),
)
