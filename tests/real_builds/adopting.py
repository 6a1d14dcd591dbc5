"""Has EasyBuild build a tree, and then adopts, verifies, damages and rebuilds it."""

import os
import shlex
import shutil
import subprocess
import time

import comparison
from sets import Mistake

# The quickest of the set `quick`, each after what it needs.
PACKAGES = (
    "GCC zlib bzip2 seqtk UnZip SSW Filtlong argtable Clustal-Omega libpng Zip mm-common PLY utf8proc pkgconf libffi "
    "Eigen flex gzip lz4"
).split()
DAMAGED, DAMAGED_FILE = "bzip2", "include/bzlib.h"
REBUILT, DEPENDENTS = "bzip2", {"UnZip", "Zip"}
BUILT_ON_IT = "UnZip"  # by EasyBuild, on the rebuilt module
REBUILT_BY_EASYBUILD = "seqtk"  # in place of an adopted install, and on another


def easybuild(space, recipe, *extra):
    """Whether EasyBuild installs it."""
    options = recipe.build.options | ({"ignore-checksums": True} if space.provide_sources(recipe) else {})
    command = [space.call.eb, recipe.file, *space.shared_options(), *comparison.easybuild_options(options)]
    command += ["--allow-use-as-root-and-accept-consequences", "--skip-test-step", *extra]
    directory = space.directory / "easybuild" / recipe.build.easyconfig
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / "log").open("w") as log:
        return space.shell(shlex.join(map(str, command)), directory, log=log).returncode == 0


def restore_easybuilds_tree(space, recipes):
    """It is built once, and kept beside the tree, since its files name their own path."""
    kept = space.directory / "tree-by-easybuild"
    if kept.exists():
        shutil.rmtree(space.tree, ignore_errors=True)
        subprocess.run(["cp", "-a", kept, space.tree], check=True)
        return
    if any(space.tree.glob("software/*/*/.blocksmith")):
        raise Mistake(f"Blocksmith has installed into {space.tree}; give --adopt a --work of its own")
    for recipe in recipes:
        if not space.is_installed(recipe) and not easybuild(space, recipe):
            raise Mistake(f"EasyBuild failed; see {space.directory / 'easybuild' / recipe.build.easyconfig / 'log'}")
    subprocess.run(["cp", "-a", space.tree, kept], check=True)


def state_of(tree):
    """Of all but the records and the locks."""
    state = {}
    for directory, subdirectories, files in os.walk(tree):
        subdirectories[:] = set(subdirectories) - {".blocksmith", ".locks"}
        state[directory] = os.lstat(directory).st_mode
        for path in (os.path.join(directory, name) for name in files):
            status = os.lstat(path)
            state[path] = (status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return state


class Scenes:
    def __init__(self, space, recipes):
        self.space = space
        self.recipes = {recipe.name: recipe for recipe in recipes}
        self.modules = {recipe.module for recipe in recipes}
        self.verdicts = []

    def expect(self, claim, found, wanted):
        self.verdicts.append(found == wanted)
        print(f"ok     {claim}" if found == wanted else f"FAILED {claim}: {found}, not {wanted}", flush=True)

    def modules_of(self, *arguments):
        return {each["module"]: each for each in self.space.blocksmith(*arguments)[0]["modules"]}

    def those(self, key, value, *arguments):
        return {module for module, each in self.modules_of(*arguments).items() if each[key] == value}

    def changed(self):
        return self.those("state", "changed", "plan", *(recipe.file for recipe in self.recipes.values()))

    def works(self, name):
        recipe = self.recipes[name]
        directory = self.space.directory / "runs" / recipe.build.easyconfig
        shutil.rmtree(directory, ignore_errors=True)
        script = f"source $PROGRAMS/holds\nmodule load {recipe.module}\n{recipe.build.run}"
        return self.space.shell(script, directory).returncode == 0

    def adopt(self):
        before, start = state_of(self.space.tree), time.monotonic()
        adopted = self.modules_of("adopt", "--all")
        seconds, files = time.monotonic() - start, sum(each["files"] or 0 for each in adopted.values())
        done = {module for module, each in adopted.items() if each["status"] == "adopted" and not each["notes"]}
        self.expect(f"{len(done)} adopted, with {files} files, in {seconds:.1f} s", done, self.modules)
        self.expect("nothing else has changed", state_of(self.space.tree) == before, True)
        needs = {module: {*each["dependencies"], *each["builddependencies"]} for module, each in adopted.items()}
        wanted = {recipe.module: set(recipe.needs) for recipe in self.recipes.values()}
        self.expect("the records have the easyconfigs' dependencies", needs, wanted)
        self.expect("all pass verify", self.those("status", "passed", "verify"), self.modules)
        self.expect("plan calls none changed", self.changed(), set())

    def damage(self):
        module = self.recipes[DAMAGED].module
        file = self.space.tree / "software" / module / DAMAGED_FILE
        status, content = file.stat(), file.read_bytes()
        file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        verified = self.modules_of("verify", "--files-only")
        found = {name: each["files"]["changed"] for name, each in verified.items() if each["status"] != "passed"}
        self.expect("verify finds one flipped bit", found, {module: [DAMAGED_FILE]})

    def rebuild(self):
        recipe = self.recipes[REBUILT]
        arguments = ["--rebuild", "--with-dependents", "--ignore-checksums", "--skip-test-step"]
        builds = [
            each for report in self.space.blocksmith("install", recipe.file, *arguments) for each in report["builds"]
        ]
        built = [each["module"] for each in builds if each["status"] == "success"]
        dependents = {self.recipes[name].module for name in DEPENDENTS}
        self.expect(
            f"{REBUILT} is rebuilt, and then its dependents", (built[:1], {*built[1:]}), ([recipe.module], dependents)
        )
        # The rebuild cannot tell damage from a site's own edit.
        aside = [*self.space.tree.glob("software/*/*.kept-*")]
        self.expect("the damaged file is set aside", [(each / DAMAGED_FILE).exists() for each in aside], [True])
        for directory in aside:
            shutil.rmtree(directory)
        self.expect("they work", {name for name in DEPENDENTS if self.works(name)}, DEPENDENTS)
        self.expect("all pass verify again", self.those("status", "passed", "verify"), self.modules)
        self.expect("plan still calls none changed", self.changed(), set())

    def go_on_with_easybuild(self):
        again = {self.recipes[name].module for name in (BUILT_ON_IT, REBUILT_BY_EASYBUILD)}
        self.space.blocksmith("uninstall", self.recipes[BUILT_ON_IT].module)
        for name, extra in ((BUILT_ON_IT, []), (REBUILT_BY_EASYBUILD, ["--rebuild"])):
            is_built = easybuild(self.space, self.recipes[name], *extra)
            self.expect(f"EasyBuild builds {name} on the tree, and it works", is_built and self.works(name), True)
        self.expect("only those are left to adopt", self.those("status", "adopted", "adopt", "--all"), again)
        self.expect("they pass verify", self.those("status", "passed", "verify", *again), again)

    def uninstall(self):
        self.space.blocksmith("uninstall", "*")
        left = [file for file in self.space.tree.rglob("*") if file.is_symlink() or not file.is_dir()]
        self.expect("uninstall leaves no file", left, [])


def check(space):
    """Returns a verdict for each claim."""
    recipes = [space.chosen([name])[0] for name in PACKAGES]
    space.make_stand_ins(recipes)
    restore_easybuilds_tree(space, recipes)
    scenes = Scenes(space, recipes)
    for scene in (scenes.adopt, scenes.damage, scenes.rebuild, scenes.go_on_with_easybuild, scenes.uninstall):
        scene()
    return scenes.verdicts
