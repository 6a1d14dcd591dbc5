"""All of it describes the host that Blocksmith decides for, which --host may name."""

import collections
import functools
from typing import Any, Dict, List, Optional

from blocksmith_bridge import engine

AARCH32, AARCH64, POWER, RISCV32, RISCV64, X86_64 = "AArch32", "AArch64", "POWER", "RISCV32", "RISCV64", "x86_64"
AMD, APPLE, ARM, IBM, INTEL, NVIDIA, UNKNOWN = "AMD", "Apple", "ARM", "IBM", "Intel", "NVIDIA", "UNKNOWN"
POWER_LE, RISCV, LINUX, DARWIN = "POWER little-endian", "RISC-V", "Linux", "Darwin"


@functools.lru_cache(maxsize=None)
def target_host() -> Any:
    return engine.ask("host")


def get_cpu_architecture() -> str:
    known = {"x86_64": X86_64, "aarch64": AARCH64, "ppc64le": POWER, "ppc64": POWER, "riscv64": RISCV64}
    return known.get(target_host()["cpu"]["arch"], UNKNOWN)


def get_cpu_vendor() -> str:
    known = {name.lower(): name for name in (AMD, APPLE, ARM, IBM, INTEL, NVIDIA)}
    return known.get(target_host()["cpu"]["vendor"], UNKNOWN)


def get_cpu_family() -> str:
    families = {"aarch64": ARM, "ppc64le": POWER_LE, "ppc64": POWER, "riscv64": RISCV}
    return families.get(target_host()["cpu"]["arch"]) or get_cpu_vendor()


def get_cpu_arch_name() -> str:
    return str(target_host()["cpu"]["microarchitecture"] or UNKNOWN)


def get_cpu_model() -> str:
    return str(target_host()["cpu"]["model"] or UNKNOWN)


def get_cpu_features() -> List[str]:
    return list(target_host()["cpu"]["features"])


def get_avail_core_count() -> int:
    return int(target_host()["cores"])


def get_total_memory() -> int:
    return int(target_host()["memory_mib"])


def det_parallelism(par: Optional[int] = None, maxpar: Optional[int] = None) -> int:
    cores = int(par or get_avail_core_count())
    return min(cores, maxpar or cores)


def get_gpu_info(environment: Any = None) -> Dict[str, Dict[str, int]]:
    found: Dict[str, Any] = collections.defaultdict(collections.Counter)
    for gpu in target_host()["gpus"]:
        found[gpu["vendor"].upper()][f"{gpu['name']}, {gpu['driver']}"] += 1
    return {vendor: dict(counts) for vendor, counts in found.items()}


def get_os_type() -> str:
    return LINUX


def get_os_name() -> str:
    name = str(target_host()["os"]["name"])
    return "RHEL" if name.startswith("Red Hat") else "SLES" if name.startswith("SUSE") else name or UNKNOWN


def get_os_version() -> str:
    return str(target_host()["os"]["version"] or UNKNOWN)


def get_shared_lib_ext() -> str:
    return "so"
