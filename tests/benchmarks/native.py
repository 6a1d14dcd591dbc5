"""Reads Blocksmith's JSON for the script `native`."""

import json
import sys

GCCCORE_OF_2023A = (12, 3)


def recent():
    """The files whose toolchain stands on the GCCcore of 2023a, or on a later one."""
    recipes = {each["module"]: each for each in map(json.loads, sys.stdin) if "module" in each}

    def is_recent(module):
        name, _, version = module.partition("/")
        if name == "GCCcore":
            return tuple(map(int, version.split(".")[:2])) >= GCCCORE_OF_2023A
        return module in recipes and any(map(is_recent, recipes[module]["dependencies"]))

    print("\n".join(each["file"] for each in recipes.values() if is_recent(each["toolchain"])))


def summary(title):
    result = json.load(sys.stdin)
    total = result["recipes"]
    shares = [f"{key} {result[key]} ({result[key] / total:.1%})" for key in ("native", "native_with_dependencies")]
    print(f"{title}: {total} easyconfigs, {', '.join(shares)}")
    print(
        "  blocked by", ", ".join(f"{each['easyblock']} {each['blocks']}" for each in result["missing_easyblocks"][:12])
    )


{"recent": recent, "summary": summary}[sys.argv[1]](*sys.argv[2:])
