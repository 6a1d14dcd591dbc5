"""The site's hooks as EasyBuild gets them for one package. Blocksmith calls those that are about the whole run."""

import os
import sys
from types import ModuleType
from typing import Any


def _load(name: str, file: str) -> Any:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = file
    with open(file, "rb") as source:
        exec(compile(source.read(), file, "exec"), vars(module))
    return module


# What the file does to variables as it is loaded has been done already.
_variables = dict(os.environ)
_site = _load("site_hooks", os.environ["_BLOCKSMITH_HOOKS"])
os.environ.clear()
os.environ.update(_variables)

_OF_THE_RUN = "start pre_build_and_install_loop post_build_and_install_loop end fail cancel crash".split()
for _name, _value in vars(_site).items():
    if _name.endswith("_hook") and _name[: -len("_hook")] not in _OF_THE_RUN:
        globals()[_name] = _value

# By its path, since the directory has a package named `easybuild` too.
_module = _load("_site_hook_memory", os.path.join(os.path.dirname(__file__), "blocksmith_bridge", "memory.py"))
_shared = os.getenv("_BLOCKSMITH_HOOK_MEMORY")
_memory = _module.Memory(_site, open(_shared, "r+b", 0) if _shared else None)


def start_hook(*arguments: Any) -> None:
    _memory.recall()


def post_build_and_install_loop_hook(*arguments: Any) -> None:
    _memory.keep()


# Planning has been through parse_hook, so what it remembers now would count twice.
pre_build_and_install_loop_hook = start_hook
fail_hook = post_build_and_install_loop_hook
