"""Takes TensorFlow's real source through the easyblock, and judges what happens. See README.md."""

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import parts

from sets import Mistake
from workspace import enter_network_namespace

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BLOCKSMITH = os.environ.get("BLOCKSMITH", ROOT / "build/bin/blocksmith")
FROM_DEBIAN = "double-conversion,gRPC,nsync,patchelf,protobuf,RE2,snappy,zlib"
CUDA = """
  { name = "CUDA", version = "11.8.0", toolchain = "system" },
  { name = "cuDNN", version = "8.7.0", toolchain = "system" },"""
AMD, INTEL = "zen2", "broadwell-k80"
EXCLUDED_ON_AMD = "//tensorflow/tsl/platform:setround_test"


def expect(holds, claim):
    print("ok:" if holds else "FAILED:", claim, flush=True)
    if not holds:
        sys.exit(1)


class Site:
    def __init__(self, work, jobs, resumes):
        self.work, self.jobs, self.resumes = work, jobs, resumes
        self.repositories = parts.make_source_path(work)
        self.source = work / "sources/tensorflow"

    def blocksmith(self, *arguments):
        """Shows and returns what it prints, and its exit status."""
        environment = {**os.environ, "PARTS": str(self.work / "parts"), "PATH": "/usr/bin:/bin"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen([BLOCKSMITH, *arguments], env=environment, **pipes) as process:
            lines = []
            for line in process.stdout:
                print("   ", line, end="", flush=True)
                lines.append(line)
        return process.returncode, "".join(lines)

    def install(self, variant, *options, changes=None):
        """`changes` replaces text in the recipe."""
        text = (HERE / "recipes/TensorFlow.toml.in").read_text()
        for old, new in {"@WORK@": str(self.work), "@VARIANT@": variant, **(changes or {})}.items():
            assert old in text, old
            text = text.replace(old, new)
        recipe = self.work / f"TensorFlow-{variant}.toml"
        recipe.write_text(text + self.repositories)
        call = ["install", recipe, "--rebuild", f"--robot={HERE / 'recipes'}", "--prefix", self.work / "site"]
        call += ["--sourcepath", f"{self.work / 'sources'}:{HERE / 'recipes'}", "--hooks", HERE / "rules.toml"]
        call += ["--filter-deps", FROM_DEBIAN, "--keep-env", "PARTS", "--parallel", str(self.jobs)]
        # With the same flags for both profiles, the second finds all in Bazel's disk cache.
        call += ["--optarch=GENERIC", "--waive", "no-checksum,tensorflow-bazel-version"]
        return self.blocksmith(*call, *options, *(["--resume"] if self.resumes else []))

    def configured(self, variant):
        (file,) = self.work.glob(f"site/build/TensorFlow/2.14.1/*-{variant}/TensorFlow/*/.tf_configure.bazelrc")
        return file.read_text()

    def report(self, host):
        return self.work / "reports" / f"{host}.json"


def tables(site):
    facts = tomllib.loads((ROOT / "configs/compatibility/tensorflow.toml").read_text())
    (release,) = [row for row in facts["releases"] if row["versions"] == "2.14"]
    expect(
        release["bazel"] == (site.source / ".bazelversion").read_text().split()[0], "the pinned Bazel is the source's"
    )
    minors = [int(file.stem.split("_")[-1]) for file in site.source.glob("requirements_lock_3_*.txt")]
    expect(release["python"] == f">=3.{min(minors)},<3.{max(minors) + 1}", "the Pythons are the source's")
    for rule in tomllib.loads((ROOT / "hooks/tensorflow.toml").read_text())["rule"]:
        if rule["id"] == "tensorflow-fused-ops-without-avx512":  # the one that holds for this release
            for label in rule["then"]["exclude_tests"]:
                package, name = label.removeprefix("//").split(":")
                expect(f'"{name}"' in (site.source / package / "BUILD").read_text(), f"the source has {label}")


def gcc(site):
    status, said = site.install("gcc", "--stop=configure")
    expect(status == 0, "configure asks nothing, and the bundle stops after it")
    expect("tensorflow-system-libraries" not in said, "the table of system libraries has just the source's names")
    used = re.search('TF_SYSTEM_LIBS="(.*)"', site.configured("gcc"))[1].split(",")
    expect(set(parts.SYSTEM_LIBRARIES) <= set(used), "the dependencies are system libraries, with gRPC and RE2")


def clang(site):
    changes = {'toolchain = "GCCcore/12.2.0"': 'toolchain = "llvm-compilers/14.0.6"'}
    expect(site.install("clang", "--stop=configure", changes=changes)[0] == 0, "configure asks nothing with Clang")
    expect(re.search('CLANG_COMPILER_PATH=".*/rpath/.*clang"', site.configured("clang")), "it takes the toolchain's")
    changes["buildopts ="] = 'preconfigopts = "unset CLANG_COMPILER_PATH;"\nbuildopts ='
    status, said = site.install("clang", "--stop=configure", changes=changes)
    expect(status == 1 and "specify the path to clang" in said, "without that answer, its question fails the step")


def cuda(site):
    changes = {'"zlib/1.2.13",': f'"zlib/1.2.13", {CUDA}'}
    options = ["--stop=configure", "--host=icelake-a100"]
    expect(site.install("cuda", *options, changes=changes)[0] == 0, "configure asks nothing with CUDA and no NCCL")
    expect("build --config=cuda" in site.configured("cuda"), "it turns CUDA on")
    changes["buildopts ="] = 'preconfigopts = "TF_NCCL_VERSION=1.3"\nbuildopts ='
    status, said = site.install("cuda", *options, changes=changes)
    expect(status == 1 and "Could not find any nccl.h" in said, "if it does not find an NCCL, the error says so")


def fetch(site):
    expect(site.install("tests-only", "--fetch")[0] == 0, "--fetch has Bazel analyse the wheel and the tests")
    cached = site.work.glob("sources/b/Bazel/downloads/repositories/*/sha256/*/file")
    googletest = (site.work / "sources/release-1.12.1.tar.gz").read_bytes()
    expect(any(file.read_bytes() == googletest for file in cached), "the repository cache has GoogleTest")


def tests_on(site, host):
    site.report(host).parent.mkdir(exist_ok=True)
    # One analysis of the wheel is enough.
    changes = {'skipsteps = ["install"': 'skipsteps = ["build", "install"'} if host == AMD else {}
    status, said = site.install("tests-only", "--host", host, "--report", site.report(host), changes=changes)
    expect(status == 0, f"the build for {host} succeeds")
    # The shipped rules are for tests that cannot be built here.
    stale = re.findall(r"\(rule (?!tensorflow-)\S+\) is stale", said)
    expect(not stale and "tests-not-listed" not in said, "each of our exclusions names a real test")
    build = json.loads(site.report(host).read_text())["builds"][-1]
    passed = build["tests"]["suites"][0]["passed"]
    expect(len(passed) >= 100, f"{len(passed)} real tests pass")
    by_rule = [each["test"] for each in build["tests"]["excluded"] if each["rule"] != "recipe"]
    if host == AMD:
        expect(by_rule == [EXCLUDED_ON_AMD] and EXCLUDED_ON_AMD not in passed, f"a rule excludes {EXCLUDED_ON_AMD}")
    else:
        expect(not by_rule and EXCLUDED_ON_AMD in passed, f"no rule excludes {EXCLUDED_ON_AMD}, and it passes")
        with gzip.open(build["log"], "rt", errors="replace") as log:
            analysed = re.search(r"Analyzed target \S+:build_pip_package .* (\d+) targets configured", log.read())
        expect(analysed, f"Bazel analyses the wheel ({analysed and analysed[1]} targets)")


def matrix(site):
    status, said = site.blocksmith("report", "matrix", site.report(AMD), site.report(INTEL))
    expect(status == 0 and AMD in said and INTEL in said, "the two reports give the matrix")


SCENES = {
    "tables": tables,
    "gcc": gcc,
    "clang": clang,
    "cuda": cuda,
    "fetch": fetch,
    "intel": lambda site: tests_on(site, INTEL),
    "amd": lambda site: tests_on(site, AMD),
    "matrix": matrix,
}


def main():
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("work", type=lambda path: Path(path).resolve(), help="the directory for everything")
    parser.add_argument("--download", action="store_true", help="only get the parts; nothing else uses the network")
    parser.add_argument("--only", action="append", choices=SCENES, help="run only this scene")
    parser.add_argument("--resume", action="store_true", help="go on with a scene that was interrupted")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    call = parser.parse_args()
    if call.download:
        return parts.download(call.work)
    enter_network_namespace([HERE / "run", *sys.argv[1:]])
    site = Site(call.work, call.jobs, call.resume)
    for name in call.only or SCENES:
        print(f"\n== {name}", flush=True)
        SCENES[name](site)
    print("PASSED")


if __name__ == "__main__":
    try:
        main()
    except Mistake as mistake:
        sys.exit(f"error: {mistake}")
