"""Has EasyBuild install what Blocksmith has, at the same path and on the same dependencies, and compares the two."""

import os
import re
import shlex
import shutil
import stat
from fnmatch import fnmatchcase
from pathlib import Path

import debian
import sets

RECORDS = {"easybuild", ".blocksmith"}
SHELL_VARIABLES = re.compile(r"_|PWD|OLDPWD|SHLVL|_ModuleTable.*|__LMOD.*|BASH_FUNC.*")


def rpath_of(file):
    with file.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            return ""
    return " ".join(re.findall(r"Library (r(?:un)?path: \[.*\])", debian.output_of("readelf", "-d", file)))


def facts_of_files(root, same_content):
    facts = {}
    for directory, subdirectories, files in os.walk(root):
        if directory == str(root):
            subdirectories[:] = set(subdirectories) - RECORDS
        for path in (Path(directory, name) for name in subdirectories + files):
            name = path.relative_to(root)
            if path.is_symlink():
                facts[f"file {name}"] = f"link to {path.readlink()}"
                continue
            facts[f"file {name}"] = stat.filemode(path.stat().st_mode)
            if path.is_file():
                facts[f"rpath {name}"] = rpath_of(path)
                if any(fnmatchcase(str(name), pattern) for pattern in same_content):
                    facts |= {f"content {name}:{n}": line for n, line in enumerate(path.read_text().split("\n"), 1)}
    return facts


def facts_of_environment(file):
    variables = (entry.partition("=") for entry in file.read_text().split("\0") if entry)
    return {f"variable {name}": value for name, _, value in variables if not SHELL_VARIABLES.fullmatch(name)}


def easybuild_options(options):
    for name, value in options.items():
        yield f"--{name}" if value is True else f"--disable-{name}" if value is False else f"--{name}={value}"


def build_with_easybuild(space, recipe, options, directory):
    """A mount namespace hides Blocksmith's install and module behind empty directories."""
    script = []
    for own, shared in (("software", "software"), ("modules", "modules/all")):
        (directory / own).mkdir(parents=True)
        script.append(["mount", "--bind", directory / own, space.tree / shared / recipe.name])
    script.append([space.call.eb, recipe.file, *space.shared_options(), *easybuild_options(options)])
    script[-1] += ["--allow-use-as-root-and-accept-consequences", f"--tmpdir={directory}", "--rebuild"]
    lines = [shlex.join(map(str, command)) for command in script] + [f"module load {recipe.module}", "env -0 >theirs"]
    with (directory / "log").open("w") as log:
        return space.shell("\n".join(lines), directory, prefix=["unshare", "--mount"], log=log).returncode == 0


def is_current(space, recipe, theirs):
    """Whether EasyBuild's install is newer than Blocksmith's, and than the stand-ins that both load."""
    inputs = [space.directory / "stand-ins" / f"{module}.lua" for module in space.standing_in([recipe])]
    inputs.append(space.tree / "modules/all" / f"{recipe.module}.lua")
    return theirs.exists() and all(file.stat().st_mtime < theirs.stat().st_mtime for file in inputs)


def compare(space, recipe, options):
    """Returns the differences that have no documented reason, and the reasons of the others."""
    directory = space.directory / "easybuild" / recipe.build.easyconfig
    if not is_current(space, recipe, directory / "theirs"):
        shutil.rmtree(directory, ignore_errors=True)
        if not build_with_easybuild(space, recipe, options, directory):
            return [f"EasyBuild failed; see {directory / 'log'}"], []
    space.shell(f"module load {recipe.module}\nenv -0 >ours", directory).check_returncode()
    ours = facts_of_files(space.tree / "software" / recipe.module, space.set.same_content)
    ours |= facts_of_environment(directory / "ours")
    theirs = facts_of_files(directory / "software" / recipe.module.partition("/")[2], space.set.same_content)
    theirs |= facts_of_environment(directory / "theirs")

    documented = sets.read_toml(sets.HERE / "differences.toml") | recipe.build.differences
    open_ones, reasons = [], set()
    for subject in sorted(ours.keys() | theirs.keys()):
        if ours.get(subject) == theirs.get(subject):
            continue
        if found := [why for pattern, why in documented.items() if fnmatchcase(subject, pattern)]:
            reasons.add(found[0])
        else:
            open_ones.append(f"{subject}\n    ours:   {ours.get(subject)}\n    theirs: {theirs.get(subject)}")
    return open_ones, sorted(reasons)
