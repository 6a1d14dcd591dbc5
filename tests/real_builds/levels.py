"""Turns the stored results into the table of docs/details/verification.md."""

import json
import re
from collections import defaultdict

import sets

PAGE = sets.HERE.parents[1] / "docs/details/verification.md"
START, END = "<!-- Written by `tests/real_builds/run --levels`. -->\n", "<!-- The end of what it writes. -->\n"
MOST_NAMED = 3


def passed_results(space):
    for recipe in space.recipes.values():
        file = space.directory / "results" / f"{recipe.build.easyconfig}.json"
        if file.exists() and not (result := json.loads(file.read_text()))["problems"]:
            yield recipe, result


def authors_in(plan):
    """Those of the actions and decisions cover the easyblocks of components and extensions."""
    actions = [action for step in plan["steps"] for action in step["actions"]]
    return {each["name"] for each in plan["easyblocks"]} | {each.get("by") for each in actions + plan["decisions"]}


def builds_by_easyblock(space):
    passed = list(passed_results(space))
    if not passed:
        return
    known = {each["name"] for each in space.blocksmith("easyblocks")[0]["easyblocks"]}
    for (_, result), plan in zip(passed, space.blocksmith("explain", *(each.file for each, _ in passed)), strict=True):
        for easyblock in authors_in(plan) & known:
            yield easyblock, result | {"is_own": plan["easyblocks"][0]["name"] == easyblock}


def row(easyblock, results):
    installed = [each for each in results if each["status"] == "installed"]
    best = sorted(installed or results, key=lambda each: (not each["is_own"], not each["compared"]))
    names = list(dict.fromkeys(re.split(r"-(?:GCC|gompi|gfbf|foss)", each["module"])[0] for each in best))
    cells = [easyblock, "real build" if installed else "real configure"]
    cells += [len({each["module"] for each in group}) for group in (best, [r for r in best if r["compared"]])]
    cells += [", ".join(names[:MOST_NAMED]) + (", ..." if names[MOST_NAMED:] else "")]
    return "| " + " | ".join(map(str, cells)) + " |\n"


def totals(spaces):
    results = list({result["module"]: result for each in spaces for _, result in passed_results(each)}.values())
    installed = [each for each in results if each["status"] == "installed"]
    unchanged = [each for each in installed if not each["amended"]]
    return (
        f"{len(installed)} easyconfigs were installed, and {len(results) - len(installed)} more were taken through "
        f"configure and one target.\nOf the installed ones, {len(unchanged)} are unchanged, "
        f"{sum(not each['inexact'] for each in unchanged)} of them with upstream's own files or none, "
        f"and {sum(each['compared'] for each in installed)} were compared with EasyBuild's install.\n"
    )


def write(spaces):
    builds = defaultdict(list)
    for space in spaces:
        for easyblock, result in builds_by_easyblock(space):
            builds[easyblock].append(result)
    table = "| Easyblock | Level | Builds | Compared | Modules |\n|---|---|---|---|---|\n"
    table += "".join(row(name, builds[name]) for name in sorted(builds, key=str.lower))
    before, _, rest = PAGE.read_text().partition(START)
    PAGE.write_text(f"{before}{START}\n{totals(spaces)}\n{table}\n{END}{rest.partition(END)[2]}")
