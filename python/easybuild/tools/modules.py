import glob
import os
from typing import Any, Optional

from easybuild.tools.build_log import EasyBuildError
from easybuild.tools.filetools import convert_name


def get_software_root_env_var_name(name: str) -> str:
    return "EBROOT" + convert_name(name, upper=True)


def get_software_version_env_var_name(name: str) -> str:
    return "EBVERSION" + convert_name(name, upper=True)


def get_software_root(name: str, with_env_var: bool = False) -> Any:
    variable = get_software_root_env_var_name(name)
    return (os.getenv(variable), variable) if with_env_var else os.getenv(variable)


def get_software_version(name: str) -> Optional[str]:
    return os.getenv(get_software_version_env_var_name(name))


def get_software_libdir(name: str, only_one: bool = True, fs: Any = None, full_path: bool = False) -> Any:
    root = get_software_root(name)
    if not root:
        return None
    by_place = {os.path.realpath(os.path.join(root, each)): each for each in ("lib64", "lib")}
    found = sorted(each for place, each in by_place.items() if os.path.isdir(place))
    if fs:
        found = [each for each in found if any(os.path.exists(os.path.join(root, each, file)) for file in fs)]
    elif only_one and len(found) > 1:
        found = [each for each in found if glob.glob(os.path.join(glob.escape(root), each, "*.[as]*"))] or found
    found = [os.path.join(root, each) if full_path else each for each in found]
    if only_one and len(found) > 1:
        raise EasyBuildError("%s has both lib and lib64", root)
    return (found[0] if only_one else found) if found else None
