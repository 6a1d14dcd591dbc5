"""Each call gives copies, since schemes edit them."""

import copy
from typing import Any, Dict, List, Optional


def det_toolchain_compilers(ec: Any) -> Optional[List[Any]]:
    """None for the system's, and [None] for one that has no module of its own."""
    return None if ec.toolchain.is_system_toolchain() else copy.deepcopy(ec.toolchain_compilers) or [None]


def det_toolchain_mpi(ec: Any) -> Optional[Dict[str, Any]]:
    return dict(ec.toolchain_mpi) if ec.toolchain_mpi else None
