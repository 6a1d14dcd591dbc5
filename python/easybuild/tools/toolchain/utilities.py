from typing import List, Optional, Tuple

from easybuild.toolchains import catalog, toolchain_class


def search_toolchain(name: str) -> Tuple[Optional[type], List[type]]:
    """Its class, if there is such a toolchain, and those of all."""
    known = catalog()["definitions"]
    return toolchain_class(name) if name in known else None, [toolchain_class(each) for each in known]
