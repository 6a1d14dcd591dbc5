"""Debian's packages: sources for the builds, and binaries for the stand-ins."""

import fcntl
import os
import subprocess
import tempfile
from pathlib import Path

from sets import Mistake

COMPRESSORS = {".gz": "gzip -1", ".tgz": "gzip -1", ".bz2": "bzip2 -1", ".xz": "xz -0", ".lz": "lzip -0", ".tar": "cat"}
# A stand-in for makeself's header. It only unpacks, into its last argument.
SELF_EXTRACTOR = """#!/bin/sh
for target; do :; done; tail -n +3 "$0" | tar -x -C "$target"; exit
"""


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def missing_packages(packages):
    states = output_of("dpkg-query", "-W", "-f", "${db:Status-Status} ${Package}\n").splitlines()
    return sorted(set(packages) - {line.split()[1] for line in states if line.startswith("installed ")})


def install_packages(packages):
    if missing := missing_packages(packages):
        install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", "-oDPkg::Lock::Timeout=600"]
        subprocess.run(
            [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", *install, *missing],
            check=True,
            stdout=subprocess.DEVNULL,
        )


def files_of(packages):
    return output_of("dpkg-query", "-L", *packages).splitlines() if packages else []


class SourcePackages:
    """Kept under debian/ of the source path, each as NAME/SUITE."""

    def __init__(self, source_path):
        self.root = Path(source_path, "debian")

    def directory(self, package):
        return self.root / package

    def tarballs(self, package):
        """Upstream's main one, then its components. Debian's own changes are left out."""
        found = [file for file in self.directory(package).glob("*.tar.*") if file.suffix != ".asc"]
        return sorted((file for file in found if ".debian." not in file.name), key=lambda file: ".orig-" in file.name)

    def version(self, package):
        return self.tarballs(package)[0].name.partition("_")[2].partition(".tar.")[0].removesuffix(".orig")

    def download(self, package):
        if self.tarballs(package):
            return
        apt = self._apt(package.partition("/")[2])
        with tempfile.TemporaryDirectory(dir=self.root) as scratch:
            # A mirror may lack Debian's own files of a package, so what arrived decides.
            subprocess.run([*apt, "source", "--download-only", "--only-source", package], cwd=scratch, check=False)
            self.directory(package).mkdir(parents=True, exist_ok=True)
            for file in Path(scratch).iterdir():
                file.rename(self.directory(package) / file.name)
        if not self.tarballs(package):
            raise Mistake(f"Debian's mirror has no source of {package}")

    def _apt(self, suite):
        """apt-get with an index of that suite's sources, apart from the machine's own state."""
        state = self.root / ".indexes" / suite
        for directory in ("lists/partial", "cache/archives/partial", "none"):
            (state / directory).mkdir(parents=True, exist_ok=True)
        places = {"Etc::sourcelist": "list", "Etc::sourceparts": "none", "State::lists": "lists", "Cache": "cache"}
        apt = ["apt-get", "-qq", "-oAPT::Sandbox::User=root", *(f"-oDir::{k}={state / v}" for k, v in places.items())]
        with (state / "list").open("a") as listing:
            fcntl.flock(listing, fcntl.LOCK_EX)
            if not list(state.glob("lists/*Sources*")):
                mirror = output_of("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]
                (state / "list").write_text(f"deb-src {mirror} {suite} main non-free\n")
                subprocess.run([*apt, "update"], check=True)
        return apt

    def provide(self, source, target):
        """Makes `target` from the package: Debian's file itself if that will do, or else a repack."""
        if not self.tarballs(source.package):
            raise Mistake(f"{self.directory(source.package)} has no source; --download brings it")
        main, *components = self.tarballs(source.package)
        if source.components is not None:
            components = [each for each in components if component_of(each) in source.components]
        stamp = target.with_name(f".{target.name}.from")
        if stamp.exists() and stamp.read_text() == repr((main, source)):
            return
        if target.suffix not in [*COMPRESSORS, ".zip", ".run"]:
            raise Mistake(f"{target.name} is no archive that can be made of {source.package}")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        is_same_kind = COMPRESSORS.get(main.suffix) == COMPRESSORS.get(target.suffix)
        if is_same_kind and not (components or source.prepare or source.directory):
            target.symlink_to(main)
        else:
            repack(main, components, source, target)
        stamp.write_text(repr((main, source)))


def component_of(tarball):
    return tarball.name.partition(".orig-")[2].partition(".tar.")[0]


def unpack(tarball, directory):
    """Returns the tarball's one top directory, or else `directory`."""
    directory.mkdir()
    subprocess.run(["tar", "-xf", tarball, "--no-same-owner", "-C", directory], check=True)
    entries = list(directory.iterdir())
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else directory


def repack(main, components, source, target):
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        root = Path(scratch, "main")
        top = unpack(main, root)
        for tarball in components:
            name = component_of(tarball)
            subprocess.run(["cp", "-alfT", unpack(tarball, Path(scratch, f"part-{name}")), top / name], check=True)
        if source.directory:
            root = Path(scratch, "renamed")
            root.mkdir()
            top = top.rename(root / source.directory)
        subprocess.run(["bash", "-ec", source.prepare], cwd=top, check=True, env={**os.environ, "DEBIAN": main.parent})
        if target.suffix == ".run":
            target.write_text(SELF_EXTRACTOR)
            with target.open("ab") as archive:
                subprocess.run(["tar", "-c", "."], cwd=top, stdout=archive, check=True)
            return
        pack = ["zip", "-qry1"] if target.suffix == ".zip" else ["tar", "-I", COMPRESSORS[target.suffix], "-cf"]
        subprocess.run([*pack, target, *sorted(os.listdir(root))], cwd=root, check=True)
