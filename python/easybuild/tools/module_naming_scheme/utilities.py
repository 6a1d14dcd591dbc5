import os
from typing import Any

from easybuild.tools.toolchain.toolchain import is_system_toolchain


def det_full_ec_version(ec: Any) -> str:
    toolchain = ec.get("toolchain")
    middle = "-{name}-{version}".format(**toolchain) if toolchain and not is_system_toolchain(toolchain["name"]) else ""
    return f"{ec.get('versionprefix') or ''}{ec['version']}{middle}{ec.get('versionsuffix') or ''}"


def det_hidden_modname(modname: str) -> str:
    directory, version = os.path.split(modname)
    return os.path.join(directory, "." + version)
