"""One set's directory: its easyconfigs, sources, stand-ins and install tree."""

import hashlib
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import debian
import sets
import stand_ins
from sets import Mistake

LMOD = Path("/usr/share/lmod/lmod")


@dataclass
class Recipe:
    """An easyconfig of a set, as Blocksmith reads it."""

    build: sets.Build
    file: Path
    module: str
    needs: list
    sources: dict  # by file name

    @property
    def name(self):
        return self.module.partition("/")[0]


class Workspace:
    def __init__(self, name, call):
        self.call = call
        self.sets = sets.with_needs(name)
        self.set = self.sets[-1]
        self.directory = call.work / name
        self.tree = self.directory / "tree"
        self.source_packages = debian.SourcePackages(call.source_path)
        self.stand_ins = sets.stand_ins_of(self.sets)
        self.needed = [Workspace(each.name, call) for each in self.sets[:-1]]
        self.recipes = self._read_recipes()

    def environment(self):
        """Nothing of the caller's decides a build."""
        trees = [each.tree / "modules/all" for each in [self, *self.needed]]
        return {
            "PATH": f"/usr/bin:/bin:/usr/sbin:{LMOD}/libexec",
            "HOME": str(self.call.work / "home"),
            "LANG": "C.UTF-8",
            "LMOD_CMD": f"{LMOD}/libexec/lmod",
            "MODULESHOME": str(LMOD),
            "MODULEPATH": ":".join(map(str, [*trees, self.directory / "stand-ins"])),
        }

    def shared_options(self):
        """For both tools."""
        own = ":".join(str(each.directory / "easyconfigs") for each in [self, *self.needed])
        return [
            f"--installpath={self.tree}",
            f"--buildpath={self.directory / 'build'}",
            f"--sourcepath={self.call.source_path}:{self.directory / 'sources'}",
            f"--robot-paths={own}:{self.call.collection}",
            f"--parallel={self.call.jobs}",
            "--default-opt-level=noopt",
            *([f"--hooks={sets.HERE / self.set.hooks}"] if self.set.hooks else []),
        ]

    def blocksmith(self, *arguments):
        """The lines of JSON that it prints."""
        command = [self.call.blocksmith, *arguments, "--json", *self.shared_options()]
        done = subprocess.run(command, env=self.environment(), stdout=subprocess.PIPE, text=True, check=False)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def is_installed(self, recipe):
        return (self.tree / "modules/all" / f"{recipe.module}.lua").exists()

    def _easyconfig(self, build):
        found = next(self.call.collection.glob(f"{build.easyconfig[0].lower()}/*/{build.easyconfig}.eb"), None)
        if not found:
            raise Mistake(f"{self.call.collection} has no {build.easyconfig}.eb")
        copy = self.directory / "easyconfigs" / found.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not build.amend:
            copy.unlink(missing_ok=True)
            return found
        text = f"{found.read_text()}\n{build.amend}\n"
        if not copy.exists() or copy.read_text() != text:
            copy.write_text(text)
        return copy

    def _read_recipes(self):
        builds = list(self.set.build.values())
        files = [self._easyconfig(build) for build in builds]
        shown = self.blocksmith("show", *files)
        if len(shown) != len(files) or any("error" in each for each in shown):
            raise Mistake(f"the easyconfigs of the set {self.set.name} cannot be read")
        recipes = {}
        for build, file, facts in zip(builds, files, shown, strict=True):
            needs = [] if facts["toolchain"] == "system" else [facts["toolchain"]]
            needs += facts["dependencies"] + facts["builddependencies"]
            sources = ({facts["sources"][0]: build.debian} if build.debian else {}) | build.sources
            recipes[facts["module"]] = Recipe(build, file, facts["module"], needs, sources)
        return recipes

    def chosen(self, names):
        """By easyconfig or by software; all if there are no names."""
        known = {word for each in self.recipes.values() for word in (each.build.easyconfig, each.name)}
        if unknown := set(names) - known:
            raise Mistake(f"the set {self.set.name} has no {', '.join(sorted(unknown))}")
        return [each for each in self.recipes.values() if not names or {each.build.easyconfig, each.name} & set(names)]

    def closure(self, recipes):
        """The modules that these are or need, built or standing in."""
        built = {module: recipe for each in [*self.needed, self] for module, recipe in each.recipes.items()}
        found, waiting = set(), [recipe.module for recipe in recipes]
        while waiting:
            if (module := waiting.pop()) not in found:
                found.add(module)
                waiting += built[module].needs if module in built else self._stand_in(module).after
        return found

    def _stand_in(self, module):
        name = module.partition("/")[0]
        if name not in self.stand_ins:
            raise Mistake(f"the set {self.set.name} needs {module}, which it neither builds nor has a stand-in for")
        return self.stand_ins[name]

    def standing_in(self, recipes):
        built = {module for each in [*self.needed, self] for module in each.recipes}
        return {module: self._stand_in(module) for module in sorted(self.closure(recipes) - built)}

    def binary_packages(self, recipes):
        own = [package for each in self.standing_in(recipes).values() for package in each.packages]
        return own + self.set.packages

    def make_stand_ins(self, recipes):
        if missing := debian.missing_packages(self.binary_packages(recipes)):
            raise Mistake(f"these packages are missing, and --download installs them: {' '.join(missing)}")
        for each in [*self.needed, self]:
            for module in each.recipes:
                (self.directory / "stand-ins" / f"{module}.lua").unlink(missing_ok=True)
        for module, stand_in in self.standing_in(recipes).items():
            root = stand_ins.root_of(module.partition("/")[0], stand_in, self.call.work / "stand-ins")
            stand_ins.make_root(stand_in, root, {**self.environment(), "WORK": str(self.call.work)})
            stand_ins.write_module(module, stand_in, root, self.directory / "stand-ins")

    def provide_sources(self, recipe):
        """Returns, for each file that is not the one which the easyconfig names, what Debian has."""
        inexact = {}
        for name, source in recipe.sources.items():
            place = Path(recipe.name[0].lower(), recipe.name, name)
            file = self.call.source_path / place
            if not file.exists():
                file = self.directory / "sources" / place
                self.source_packages.provide(source, file)
                with file.open("rb") as stream:
                    if hashlib.file_digest(stream, "sha256").hexdigest() not in recipe.file.read_text():
                        inexact[name] = f"{source.package} {self.source_packages.version(source.package)}"
        return inexact

    def shell(self, script, directory, *, prefix=(), log=None):
        """Runs bash with the function `module`."""
        directory.mkdir(parents=True, exist_ok=True)
        environment = self.environment() | {
            "PROGRAMS": str(sets.HERE / "programs"),
            "BUILD": str(self.directory / "build"),
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
        }
        return subprocess.run(
            [*prefix, "bash", "-c", f"source {LMOD}/init/bash\nset -eo pipefail\n{script}"],
            cwd=directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log or subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )


def enter_network_namespace(arguments):
    """No build may download anything, and MPI's daemons stay among themselves."""
    if os.environ.get("REAL_BUILDS_OFFLINE"):
        subprocess.run(["/usr/sbin/ip", "link", "set", "lo", "up"], check=True)
        return
    as_root = ["--map-root-user"] if os.geteuid() else []
    os.execvpe("unshare", ["unshare", "--net", *as_root, *arguments], {**os.environ, "REAL_BUILDS_OFFLINE": "1"})
