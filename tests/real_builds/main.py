"""Builds sets of upstream's easyconfigs from real sources, uses what they install, and compares it with EasyBuild's."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

import adopting
import comparison
import debian
import levels
import processors
import restoring
import sets
from workspace import Workspace, enter_network_namespace

CHECKOUT = sets.HERE.parents[1]


def parse_call(words):
    own, rest = (words[: words.index("--")], words[words.index("--") + 1 :]) if "--" in words else (words, [])
    parser = argparse.ArgumentParser(prog="run", description=__doc__, epilog="Options after -- go to the install.")

    def absolute(text):
        return Path(text).absolute()

    parser.add_argument("collection", type=absolute, help="EasyBuild's easyconfigs: the directory that holds a, b, c")
    parser.add_argument("source_path", type=absolute, help="where sources are, and where --download keeps Debian's")
    parser.add_argument("eb", nargs="?", type=absolute, help="EasyBuild's program, to compare with")
    parser.add_argument("--set", action="append", choices=[*sets.set_names(), "all"], help="quick by default")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="these and what they need")
    parser.add_argument("--download", action="store_true", help="first get the sources and packages from Debian")
    parser.add_argument("--levels", action="store_true", help="build nothing; put all sets' results into the manual")
    parser.add_argument("--restore", action="store_true", help="build anew, and time the restore from a build cache")
    parser.add_argument("--adopt", action="store_true", help="have EasyBuild build 20 packages, and adopt them")
    parser.add_argument("--processors", action="store_true", help="also run each on older processors, in qemu-user")
    parser.add_argument("--work", type=absolute, default=CHECKOUT / "build/real", help="keeps what is installed")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--blocksmith", type=absolute, default=CHECKOUT / "build/bin/blocksmith")
    call = parser.parse_intermixed_args(own)
    if call.adopt:
        if not call.eb or call.set or call.only:
            parser.error("--adopt needs EasyBuild's program, and chooses its own packages")
        call.only = adopting.PACKAGES
    call.set = sets.set_names() if call.levels or "all" in (call.set or []) else call.set or ["quick"]
    call.install_options = rest
    return call


def stages(space, chosen):
    """What to install, in order: [(workspace, recipes)]. Dependencies that are installed are left out."""
    wanted = space.closure(chosen)
    for each in [*space.needed, space]:
        missing = [r for r in each.recipes.values() if r.module in wanted and not each.is_installed(r)]
        yield each, [r for r in missing if r not in chosen] + (chosen if each is space else [])


def download(space, chosen):
    debian.install_packages(space.binary_packages(chosen))
    for each, recipes in stages(space, chosen):
        debian.install_packages(each.binary_packages(recipes))
        for recipe in recipes:
            for source in recipe.sources.values():
                for package in (source.package, *source.also):
                    each.source_packages.download(package)


def install(space, recipes, extra_options):
    """As one stack, so that Blocksmith shares the cores. Returns each recipe's result."""
    space.make_stand_ins(recipes)
    results = {}
    for recipe in recipes:
        inexact = space.provide_sources(recipe)
        options = recipe.build.options | ({"ignore-checksums": True} if inexact else {})
        results[recipe.module] = {"options": options, "inexact": inexact, "amended": bool(recipe.build.amend)}
    stack = space.directory / f"stack-{os.getpid()}.yml"
    entries = [{str(each.file): {"options": results[each.module]["options"]}} for each in recipes]
    stack.write_text(json.dumps({"easyconfigs": entries}, indent=1))
    reports = space.blocksmith("install", stack, "--keep-going", *extra_options)
    stack.unlink()
    builds = {each["module"]: each for report in reports for each in report.get("builds", [])}
    for recipe in recipes:
        result, build = results[recipe.module], builds.get(recipe.module, {})
        is_stopped = "stop" in result["options"] and build.get("status", "failed") != "failed" and build.get("log")
        is_installed = space.is_installed(recipe) and build.get("status", "failed") != "failed"
        result["outcome"] = build.get("outcome")
        result["status"] = "installed" if is_installed else "stopped" if is_stopped else "failed"
    return results


def use(space, recipe, result):
    directory = space.directory / "runs" / recipe.build.easyconfig
    shutil.rmtree(directory, ignore_errors=True)
    load = f"module load {recipe.module}\n" if result["status"] == "installed" else ""
    done = space.shell(f"source $PROGRAMS/holds\n{load}set -x\n{recipe.build.run}", directory)
    (directory / "output").write_text(done.stdout)
    result["ran"] = done.returncode == 0 and bool(recipe.build.run)
    return [] if done.returncode == 0 else [f"its use failed:\n{done.stdout[-3000:]}"]


def judge(space, recipe, result):
    """Completes the result, stores it and prints it. Returns whether all is well."""
    problems = ["the build failed"] if result["status"] == "failed" else use(space, recipe, result)
    result["compared"] = bool(space.call.eb and recipe.build.compare and not problems)
    if result["compared"]:
        problems, result["differences"] = comparison.compare(space, recipe, result["options"])
    outcomes = {}
    if space.call.processors and result.get("ran") and not problems:
        problems, outcomes = processors.compare(space, recipe)
    result |= {"module": recipe.module, "file": str(recipe.file), "problems": problems}
    file = space.directory / "results" / f"{recipe.build.easyconfig}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(result, indent=1))
    facts = [result["status"], *(fact for fact in ("ran", "compared", "amended") if result.get(fact))]
    facts += [f"{outcome} on {processor}" for processor, outcome in outcomes.items()]
    print(f"{'FAILED' if problems else 'ok':6} {recipe.module}: {', '.join(facts + [*result['inexact'].values()])}")
    print("".join(f"  {problem}\n" for problem in problems[:20]), end="", flush=True)
    return not problems


def run_set(space, chosen):
    if space.call.adopt:
        return adopting.check(space)
    if space.call.restore:
        return restoring.check(space, chosen, install)
    verdicts = []
    for each, recipes in stages(space, chosen):
        # A stand-in that is made from a build waits for it.
        early = {module for stand_in in each.standing_in(recipes).values() for module in stand_in.after}
        early = each.closure([recipe for recipe in recipes if recipe.module in early])
        for group in ([r for r in recipes if r.module in early], [r for r in recipes if r.module not in early]):
            if group:
                results = install(each, group, space.call.install_options if each is space else [])
                verdicts += [judge(each, recipe, results[recipe.module]) for recipe in group]
    return verdicts


def main():
    call = parse_call(sys.argv[1:])
    (call.work / "home").mkdir(parents=True, exist_ok=True)
    spaces = [Workspace(name, call) for name in call.set]
    if call.levels:
        return levels.write(spaces)
    if call.download:
        for space in spaces:
            download(space, space.chosen(call.only))
    enter_network_namespace([word for word in sys.orig_argv if word != "--download"])
    verdicts = [verdict for space in spaces for verdict in run_set(space, space.chosen(call.only))]
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except sets.Mistake as mistake:
        print(f"run: {mistake}", file=sys.stderr)
        sys.exit(2)
