"""What the scripts of probes share. It is installed beside each.

The last line printed is the result. Exit status 77 means that the probe cannot run here. Blocksmith describes the node
in BLOCKSMITH_* variables. This runs with the install's Python, so it keeps to what Python 3.6 has.
"""

import argparse
import os
import sys
import traceback
from typing import Callable, Iterable, Optional

CANNOT_RUN = 77


class CannotRunError(Exception):
    """The node or the build lacks what the probe needs."""


class ProbeError(Exception):
    """The software misbehaves."""


def node_gpus(options: argparse.Namespace) -> int:
    if not options.gpus:
        raise CannotRunError("this is no build for GPUs")
    count = int(os.environ.get(f"BLOCKSMITH_{options.gpus.upper()}_GPUS", "0"))
    if count == 0:
        raise CannotRunError(os.environ.get("BLOCKSMITH_WHY_NO_GPU") or f"this node has no GPU from {options.gpus}")
    return count


def parser_for(probes: Iterable[str], description: Optional[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("probe", choices=sorted(probes))
    parser.add_argument("--version", required=True, help="the version that was installed")
    parser.add_argument("--root", required=True, help="the directory in which it was installed")
    parser.add_argument("--gpus", choices=["nvidia", "amd"], help="whose GPUs it was built for")
    return parser


def finish(status: int, result: str) -> None:
    """Leaves at once: a hung thread must not hold the process, nor a destructor print after the result."""
    sys.stderr.flush()
    print(result, flush=True)
    os._exit(status)


def run(probe: Callable[[], str]) -> None:
    try:
        finish(0, probe())
    except CannotRunError as cause:
        finish(CANNOT_RUN, str(cause))
    except ProbeError as failure:
        finish(1, str(failure))
    except Exception as failure:  # whatever the software throws is the probe's result
        traceback.print_exc()
        finish(1, f"{type(failure).__name__}: {' '.join(str(failure).split())}")
