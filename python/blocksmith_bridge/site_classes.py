"""Loads the files of --include-toolchains and --include-module-naming-schemes."""

import importlib.abc
import importlib.machinery
import importlib.util
import os
import sys
import warnings
from typing import Any, Dict, Optional, Tuple

from blocksmith_bridge import naming
from blocksmith_bridge.call import Call
from blocksmith_bridge.engine import Message
from blocksmith_bridge.site_toolchains import SiteToolchains


class Finder(importlib.abc.MetaPathFinder):
    """A site's file is a module of EasyBuild's package, in place of any of that name."""

    def __init__(self) -> None:
        self.loaders: Dict[str, importlib.machinery.SourceFileLoader] = {}

    def find_spec(self, name: str, path: Any, target: Any = None) -> Optional[importlib.machinery.ModuleSpec]:
        return importlib.util.spec_from_loader(name, self.loaders[name]) if name in self.loaders else None


def load(request: Message) -> Tuple[Call, Any]:
    warnings.simplefilter("ignore")  # about escapes and distutils, which the user of a command cannot mend
    finder = Finder()
    sys.meta_path.insert(0, finder)
    toolchains = SiteToolchains(request["toolchain_files"])
    finder.loaders.update(toolchains.loaders)
    schemes = []
    for file in request["scheme_files"]:
        name = f"{naming.PACKAGE}.{os.path.basename(file)[:-3]}"
        finder.loaders.setdefault(name, importlib.machinery.SourceFileLoader(name, file))
        schemes.append(name)
    this = Call()
    return this, this.run(
        lambda: {"toolchains": toolchains.describe(), "scheme": naming.choose(request["scheme"], schemes)}
    )
