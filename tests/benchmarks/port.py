"""Ports recipes with upstream's answers hidden, and compares, for the script `port`."""

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

BLOCKSMITH, SCRATCH = sys.argv[1], Path(sys.argv[2])
COLLECTION = SCRATCH / "collection"
OLD_CORE, NEW_CORE = "GCCcore/12.3.0", "GCCcore/13.3.0"
TOPS = {
    **dict.fromkeys(("GCCcore", "GCC", "gompi", "gfbf", "foss"), "foss/2024a"),
    **dict.fromkeys(("intel-compilers", "iimpi", "iimkl", "intel"), "intel/2024a"),
}
ROUND_SIZE = 25  # the answers that are hidden at once; the generation then lacks their uses too


def run(*arguments):
    options = ["--json", "--prefix", SCRATCH / "prefix", "--robot-paths", COLLECTION]
    done = subprocess.run([BLOCKSMITH, *arguments, *options], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode > 1:
        sys.exit(f"blocksmith {arguments[0]} failed")
    return [json.loads(line) for line in done.stdout.splitlines()]


def software(recipe):
    return recipe["parameters"]["name"], recipe["parameters"]["version"]


def toolchain_name(recipe):
    return recipe["toolchain"].partition("/")[0]


def top_of(recipe):
    return TOPS.get(toolchain_name(recipe), recipe["toolchain"])


def modules(recipe):
    return {*recipe["dependencies"], *recipe["builddependencies"]}


def versions(recipe):
    """Each dependency's versions with their suffixes, by name."""
    found = defaultdict(set)
    for parameter in ("dependencies", "builddependencies"):
        for item in recipe["parameters"].get(parameter, []):
            for each in item if isinstance(item, list) else [item]:
                found[each.get("name")].add(each.get("version", "") + each.get("versionsuffix", ""))
    return found


def find_pairs(recipes):
    """Each recipe of 2023a with upstream's for 2024a: the same version, suffix and family of toolchains."""
    by_module = {each["module"]: each for each in recipes}

    def stands_on(module, core):
        below = by_module[module]["dependencies"] if module in by_module else []
        return module == core or any(stands_on(each, core) for each in below)

    def kind(recipe):
        suffix = re.sub(r"(-[A-Za-z]\w*)-\d[\w.]*", r"\1", recipe["parameters"].get("versionsuffix", ""))
        return software(recipe), suffix, TOPS.get(toolchain_name(recipe), toolchain_name(recipe))

    new = [each for each in recipes if stands_on(each["toolchain"], NEW_CORE)]
    by_kind = defaultdict(list)
    for each in new:
        by_kind[kind(each)].append(each)
    pairs = []
    for old in recipes:
        answers = by_kind[kind(old)]
        if answers and stands_on(old["toolchain"], OLD_CORE):
            same = [each for each in answers if toolchain_name(each) == toolchain_name(old)]
            pairs.append((old, (same or answers)[0]))
    return pairs, new


def split_into_rounds(pairs):
    """No recipe of a round is a namesake or a dependency of another, whose recipe would be hidden from it."""

    def are_apart(one, other):
        return software(one)[0] != software(other)[0] and software(one)[0] not in versions(other)

    rounds = []
    for old, answer in pairs:
        for members in rounds:
            fits = len(members) < ROUND_SIZE and top_of(members[0][1]) == top_of(answer)
            if fits and all(are_apart(old, other) and are_apart(other, old) for other, _ in members):
                members.append((old, answer))
                break
        else:
            rounds.append([(old, answer)])
    return rounds


def port(members, new, output):
    """Hides every recipe that 2024a has of the members' versions, whatever its toolchain and suffix."""
    hidden = [Path(each["file"]) for each in new if software(each) in {software(old) for old, _ in members}]
    targets = {link: os.readlink(link) for link in hidden}
    for link in hidden:
        link.unlink()
    (result,) = run("port", *(old["file"] for old, _ in members), "--to", top_of(members[0][1]), "--output", output)
    for link, target in targets.items():
        link.symlink_to(target)
    return {each["original"]: each for each in result["recipes"] if not each["needed_by"]}


def errors_by_file(files):
    (result,) = run("check", "--host", "icelake-a100", *files)
    errors = defaultdict(set)
    for finding in result["findings"]:
        if finding["severity"] == "error":
            errors[finding["file"]].add(finding["id"])
    return result["buildable"], errors


def main():
    pairs, new = find_pairs([each for each in run("show", COLLECTION) if "module" in each])
    ported = {}
    for number, members in enumerate(split_into_rounds(pairs)):
        ported.update(port(members, new, SCRATCH / f"round-{number}"))
    files = [ported[old["file"]]["file"] for old, _ in pairs]
    written = {each["file"]: each for each in run("show", *files)}

    counts = Counter()
    for old, answer in pairs:
        result = ported[old["file"]]
        ours, theirs = versions(written[result["file"]]), versions(answer)
        counts["unfinished"] += bool(result["problems"])
        if versions(old).keys() != theirs.keys():
            continue
        counts["comparable"] += 1
        counts["same"] += ours == theirs
        counts["same modules"] += modules(written[result["file"]]) == modules(answer)
        counts["several"] += len(theirs.keys() - {"binutils"}) > 0
        counts["several same"] += len(theirs.keys() - {"binutils"}) > 0 and ours == theirs
        for name in sorted(name for name in theirs if ours[name] != theirs[name]):
            why = next(each["why"] for each in result["dependencies"] if each["name"] == name)
            print(f"  {old['module']}: {name} {'+'.join(ours[name])}, upstream {'+'.join(theirs[name])} ({why})")

    def share(part, whole):
        return f"{counts[part]} of {counts[whole]} ({counts[part] / counts[whole]:.1%})"

    print(f"ported {len(pairs)} easyconfigs, of which {counts['unfinished']} must be finished by hand")
    print(f"upstream's versions, where the dependencies have the same names: {share('same', 'comparable')}")
    print(f"  with upstream's subtoolchains too: {share('same modules', 'comparable')}")
    print(f"  of those that need more than binutils: {share('several same', 'several')}")

    passed_before, before = errors_by_file([old["file"] for old, _ in pairs])
    passed, after = errors_by_file(files)
    print(f"pass check: {passed} of the results, and {passed_before} of the originals")
    for (old, _), file in zip(pairs, files):
        added = after[file] - before[old["file"]]
        if added:
            print(f"  {Path(file).name}: {', '.join(sorted(added))}")


main()
