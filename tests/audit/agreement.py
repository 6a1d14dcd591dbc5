"""Compares `audit` with the library `packaging`, on a collection's Python bundles and real advisories in YAML.

usage: agreement.py BLOCKSMITH EASYCONFIGS ADVISORIES

Each bundle is laid out as an install of EasyBuild's. Python runs its easyconfig, so give a collection that you trust.
"""

import functools
import json
import platform
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import yaml
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version


@functools.cache
def parsed(version):
    try:
        return Version(Version(version).public)
    except InvalidVersion:
        return None


def extensions_of(text):
    values = {constant: constant for constant in re.findall(r"\b[A-Z][A-Z0-9_]+\b", text)}
    values["ARCH"] = platform.machine()
    exec(text, values)
    major, minor = [*values["version"].split("."), ""][:2]
    templates = {"name": values["name"], "namelower": values["name"].lower(), "version": values["version"]}
    templates |= {"version_major": major, "version_minor": minor, "version_major_minor": f"{major}.{minor}"}
    for extension in values.get("exts_list", []):
        if not isinstance(extension, str) and len(extension) > 1:
            yield extension[0] % templates, extension[1] % templates


def is_affected(version, affected):
    """OSV's own algorithm. None if the versions cannot be compared."""
    listed = affected.get("versions", [])
    if not parsed(version):
        return version in listed or None
    if parsed(version) in map(parsed, listed):
        return True
    verdict = False
    for each in affected.get("ranges", []):
        if each["type"] == "GIT":
            continue
        events = [item for event in each["events"] for item in event.items()]
        if not all(parsed(bound) for _, bound in events):
            verdict = None
            continue
        is_inside = False
        for kind, bound in sorted(events, key=lambda event: parsed(event[1])):
            if kind == "introduced" and (bound == "0" or parsed(version) >= parsed(bound)):
                is_inside = True
            elif parsed(version) > parsed(bound) or (kind == "fixed" and parsed(version) == parsed(bound)):
                is_inside = False
        if is_inside:
            return True
    return verdict


def first_fix(version, entries):
    ranges = [each for entry in entries for each in entry.get("ranges", []) if each["type"] != "GIT"]
    fixes = [event["fixed"] for each in ranges for event in each["events"] if "fixed" in event]
    later = [fix for fix in fixes if parsed(fix) and parsed(version) and parsed(fix) > parsed(version)]
    safe = [fix for fix in later if not any(is_affected(fix, entry) for entry in entries)]
    return min(safe, key=parsed, default=None)


def main(blocksmith, easyconfigs, advisories, prefix):
    by_package = defaultdict(list)
    for file in Path(advisories).rglob("*.yaml"):
        advisory = yaml.load(file.read_text(), yaml.CBaseLoader)
        for affected in [] if "withdrawn" in advisory else advisory.get("affected", []):
            by_package[canonicalize_name(affected["package"]["name"])].append((advisory["id"], affected))

    verdicts, extensions = defaultdict(set), set()
    for file in Path(easyconfigs).glob("?/*/*.eb"):
        text = file.read_text()
        if "\neasyblock = 'PythonBundle'" not in "\n" + text.replace('"', "'"):
            continue
        module, root = f"{file.stem}/1", prefix / "software" / file.stem / "1"
        (root / "easybuild").mkdir(parents=True)
        (root / "easybuild" / file.name).write_text(text)
        (prefix / "modules/all" / file.stem).mkdir(parents=True)
        (prefix / f"modules/all/{module}.lua").write_text(f'local root = "{root}"\n')
        for name, version in extensions_of(text):
            extensions.add((module, name, version))
            for advisory, affected in by_package[canonicalize_name(name)]:
                verdicts[is_affected(version, affected)].add((module, name, version, advisory))

    command = [blocksmith, "audit", "--advisories", advisories, "--prefix", prefix, "--json"]
    installs = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["modules"]
    found, doubted, wrong_fixes = set(), set(), set()
    for install in installs:
        for item in install["findings"]:
            found.add((install["module"], item["name"], item["version"], item["advisory"]))
            entries = [entry for id_, entry in by_package[canonicalize_name(item["name"])] if id_ == item["advisory"]]
            if item["fixed"] != first_fix(item["version"], entries):
                wrong_fixes.add((install["module"], item["name"], item["version"], item["advisory"]))
        for item in install["not_judged"]:
            if item["cause"] == "unclear_version":
                doubted.add((install["module"], item["name"], item["version"], item["detail"].split(":")[0]))
            elif item["cause"] == "not_searched":
                print("not searched:", install["module"], item["detail"])
    differences = (found ^ verdicts[True]) | (doubted ^ (verdicts[None] - verdicts[True])) | wrong_fixes
    for difference in sorted(differences):
        print("audit only:" if difference in found | doubted else "packaging only:", *difference)
    print(f"{len(installs)} bundles, {len(extensions)} extensions, {len(set().union(*verdicts.values()))} comparisons")
    print(f"{len(found)} findings, {len(doubted)} not judged, {len(differences)} differences")
    return bool(differences) or not found


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(*sys.argv[1:], Path(scratch)))
