"""Stubs for the external repositories of TensorFlow whose source is not to be had.

They let Bazel load and analyse the whole tree. Nothing that needs one of them can be built.
"""

import re
from collections import defaultdict
from pathlib import Path

LABEL = re.compile(r'"@([\w.-]+)(?://([\w./+-]*)(?::([\w./+-]+))?)?"(\s*:)?')
LOAD = re.compile(r'^load\(\s*"@([\w.-]+)//([\w./-]*):([\w./-]+)",([^)]*)\)', re.M)
OWN = re.compile(r"org_tensorflow|bazel_tools|platforms|python_version_repo|local_.*")

RULE = """def _stub(ctx):
    program = ctx.actions.declare_file(ctx.label.name + ".stub")
    ctx.actions.write(program, "#!/bin/sh\\necho '%s is a stub' >&2\\nexit 1\\n" % ctx.label, is_executable = True)
    return [DefaultInfo(files = depset(), executable = program), CcInfo(), PyInfo(transitive_sources = depset())]

stub = rule(_stub, executable = True, provides = [CcInfo, PyInfo])
"""
NOTHING = "def {}(*args, **kwargs):\n    pass\n"
TARGET = 'def {}(name = None, *args, **kwargs):\n    stub(name = name, visibility = ["//visibility:public"])\n'
# Loaded names that are values, or macros that return one.
VALUES = {
    "interpreter": 'interpreter = "/usr/bin/python3"\n',
    "DEFAULT_FLATC_ARGS": "DEFAULT_FLATC_ARGS = []\n",
    "flatc_path": 'flatc_path = "@flatbuffers//:flatc"\n',
    "package_path": 'def package_path(label):\n    return "."\n',
    "glob_tfrt_lit_tests": NOTHING.format("glob_tfrt_lit_tests"),
}


def is_bazel_file(path: Path) -> bool:
    return path.name == "WORKSPACE" or "BUILD" in path.name or ".bzl" in path.suffixes


def stubs_for(source: Path, real: set[str]) -> dict[str, dict[str, str]]:
    """The files of each repository that the source names, except the real ones."""
    files: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    # Bazel's own repository of platforms loads this one.
    files["rules_license"].update({"./rules/BUILD": {}, "./rules/license.bzl": {"license": TARGET.format("license")}})
    for path in sorted(source.rglob("*")):
        if not is_bazel_file(path) or not path.is_file():
            continue
        text = path.read_text(errors="replace")
        # WORKSPACE and what it loads cannot declare targets.
        sets_up = re.fullmatch(r"WORKSPACE|workspace\d?\.bzl|setup\.bzl|repository_rules\.bzl", path.name)
        for repository, package, file, names in LOAD.findall(text):
            files[repository].setdefault(f"./{package}/BUILD", {})
            for name in re.findall(r'"(\w+)"', names):
                macro = (NOTHING if sets_up else TARGET).format(name)
                files[repository][f"./{package}/{file}"][name] = VALUES.get(name, macro)
        for repository, package, name, is_key in LABEL.findall(LOAD.sub("", text)):
            name = name or Path(package).name or repository
            targets = files[repository][f"./{package}/BUILD"]
            if is_key and path.name == "BUILD":
                targets[name] = f'config_setting(name = "{name}", define_values = {{"stub": "{name}"}})\n'
            elif name == "friends":
                targets[name] = 'package_group(name = "friends", packages = ["public"])\n'
            elif name.endswith((".h", ".cc", ".cpp")):
                targets[name] = f'genrule(name = "_{name}", outs = ["{name}"], cmd = "false")\n'
            elif name not in ("BUILD", "__pkg__", "__subpackages__"):
                targets.setdefault(name, f'stub(name = "{name}")\n')
    return {
        name: render(parts) for name, parts in sorted(files.items()) if name not in real and not OWN.fullmatch(name)
    }


def render(parts: dict[str, dict[str, str]]) -> dict[str, str]:
    files = {"stub.bzl": RULE, "BUILD": ""}
    for name, items in parts.items():
        head = 'load("//:stub.bzl", "stub")\n'
        if name.endswith("/BUILD"):
            head += 'package(default_visibility = ["//visibility:public"])\n'
        files[str(Path(name))] = head + "".join(items.values())
    return files
