"""Builds a set into an empty tree, pushes it to a build cache, and restores it into an empty tree again."""

import shutil
import time

LEAST_SPEEDUP = 30


def manifests(space):
    files = space.tree.glob("software/*/*/.blocksmith/manifest.jsonl")
    return {str(file.parents[1].relative_to(space.tree / "software")): file.read_text() for file in files}


def timed_install(space, recipes, install, options):
    shutil.rmtree(space.tree, ignore_errors=True)
    start = time.monotonic()
    results = install(space, recipes, options)
    return results, time.monotonic() - start


def check(space, chosen, install):
    """Returns a verdict for each package, and one for the speed. The sets that it needs must be installed."""
    wanted = space.closure(chosen)
    recipes = [each for each in space.recipes.values() if each.module in wanted]
    cache, keys = space.directory / "cache", space.directory / "keys"
    for directory in (cache, keys):
        shutil.rmtree(directory, ignore_errors=True)
    space.blocksmith("cache", "keygen", keys / "key")
    space.make_stand_ins(recipes)
    for recipe in recipes:
        space.provide_sources(recipe)

    _, building = timed_install(space, recipes, install, space.call.install_options)
    built = manifests(space)
    space.blocksmith("cache", "push", "*", f"--build-cache={cache}", f"--cache-signing-key={keys / 'key'}")
    options = [*space.call.install_options, f"--build-cache={cache}", f"--cache-trusted-keys={keys}"]
    results, restoring = timed_install(space, recipes, install, options)
    restored = manifests(space)

    verdicts = []
    for module, result in results.items():
        is_restored = result["outcome"] == "restored"
        verdicts.append(is_restored and module in built and built[module] == restored.get(module))
        remark = "the same manifest" if verdicts[-1] else "another manifest" if is_restored else "not restored"
        print(f"{'ok' if verdicts[-1] else 'FAILED':6} {module}: {remark}")
    verdicts.append(building >= LEAST_SPEEDUP * restoring)
    speed = f"built in {building:.1f} s, restored in {restoring:.1f} s: {building / restoring:.0f} times as fast"
    print(f"{'ok' if verdicts[-1] else 'FAILED':6} {speed}")
    return verdicts
