"""Modules that stand in for dependencies which a set does not build: links to the files of Debian's packages."""

import fcntl
import hashlib
import json
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import debian

MULTIARCH = sysconfig.get_config_var("MULTIARCH")
# CMake's package files are left out: they find their prefix by counting directories.
PLACES = [
    (r"(/usr)?/s?bin/", "bin/"),
    (rf"/usr/include/({MULTIARCH}/)?", "include/"),
    (rf"(/usr)?/lib/{MULTIARCH}/(?!cmake)", "lib/"),
    (r"/usr/lib/(?=lib[^/]+$|pkgconfig/)", "lib/"),
    (r"/usr/share/(?=pkgconfig/)", "lib/"),
]
SEARCH_PATHS = [
    ("PATH", "bin"),
    ("CPATH", "include"),
    ("LIBRARY_PATH", "lib"),
    ("LD_LIBRARY_PATH", "lib"),
    ("PKG_CONFIG_PATH", "lib/pkgconfig"),
]


def link_files(packages, root):
    for file in debian.files_of(packages):
        for pattern, place in PLACES:
            if (match := re.match(pattern, file)) and Path(file).is_file():
                link = root / place / file[match.end() :]
                link.parent.mkdir(parents=True, exist_ok=True)
                link.unlink(missing_ok=True)
                link.symlink_to(file)
    if (root / "lib").exists():
        (root / "lib64").symlink_to("lib")


def root_of(name, stand_in, directory):
    """Named by what it is made of, so that all sets can share it."""
    return directory / f"{name}-{hashlib.sha256(repr(stand_in).encode()).hexdigest()[:8]}"


def make_root(stand_in, root, environment):
    root.parent.mkdir(parents=True, exist_ok=True)
    with root.with_name(f".{root.name}").open("a+") as done:
        fcntl.flock(done, fcntl.LOCK_EX)
        if done.tell() or root.with_name(f".{root.name}").stat().st_size:
            return
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()
        link_files(stand_in.packages, root)
        subprocess.run(["bash", "-ec", stand_in.prepare], cwd=root, env=environment, check=True)
        done.write("complete\n")


def write_module(module, stand_in, root, directory):
    name, _, version = module.partition("/")
    suffix = re.sub(r"[^A-Z0-9_]", "", name.upper().replace("+", "PLUS").replace("-", "MIN"))
    version = re.split(r"-(?=[A-Za-z]{2})", version)[0]
    variables = {f"EBROOT{suffix}": str(root), f"EBVERSION{suffix}": version}
    variables |= {key: value.replace("$ROOT", str(root)) for key, value in stand_in.variables.items()}
    paths = [(variable, root / place) for variable, place in SEARCH_PATHS if (root / place).is_dir()]
    lines = [f'whatis("A stand-in for {name}")', f'conflict("{name}")']
    lines += [f'setenv("{key}", {json.dumps(value)})' for key, value in variables.items()]
    lines += [f'prepend_path("{key}", {json.dumps(str(path))})' for key, path in [*paths, ("CMAKE_PREFIX_PATH", root)]]
    file = directory / f"{module}.lua"
    file.parent.mkdir(parents=True, exist_ok=True)
    text = "\n".join(lines) + "\n"
    if not file.exists() or file.read_text() != text:
        file.write_text(text)
