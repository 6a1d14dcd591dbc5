"""Runs PyTorch's real tests through the easyblock, on conda-forge's build of it. See README.md."""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import debian
from sets import Mistake
from workspace import enter_network_namespace

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BLOCKSMITH = os.environ.get("BLOCKSMITH", ROOT / "build/bin/blocksmith")
SUITES = {"1.13.1": "bookworm", "2.6.0": "trixie"}
FROM_CONDA = "python=3.11 hypothesis pytest<8 pytest-rerunfailures pytest-xdist unittest-xml-reporting psutil pyyaml"
FROM_CONDA += " lxml pillow requests"  # for torchvision and its `pip check`, in the set pytorch
FILES = {
    "1.13.1": """test_type_info test_native_functions test_complex test_pytree test_per_overload_api
        test_set_default_mobile_cpu_allocator
        test_logging test_monitor test_futures test_function_schema nn/test_packed_sequence""",
    "2.6.0": "test_type_info test_native_functions",
}
MISHAPS = """import os, signal, time
from torch.testing._internal.common_utils import TestCase, run_tests

class TestMishaps(TestCase):
    def test_a_passes(self): pass
    def test_b_crashes(self): os.kill(os.getpid(), signal.SIGSEGV)
    def test_c_fails(self): self.assertEqual(1, 2)
    def test_d_hangs(self): time.sleep(9999)
    def test_e_fails_in_its_first_process(self):
        with open("processes", "a+") as file:
            print(os.getpid(), file=file)
            file.seek(0)
            self.assertNotEqual(int(file.readline()), os.getpid())
    def test_f_passes(self): pass

if __name__ == "__main__":
    run_tests()
"""


def expect(holds, claim):
    print("ok:" if holds else "FAILED:", claim, flush=True)
    if not holds:
        sys.exit(1)


def download(work, version):
    packages = debian.SourcePackages(work)
    for package in (f"pytorch/{SUITES[version]}", "python-expecttest/trixie"):
        packages.download(package)
    if not (work / f"torch-{version}").exists():
        wanted = [f"pytorch={version}=cpu*", "numpy<2", "setuptools<70", *FROM_CONDA.split()]
        subprocess.run(
            ["micromamba", "create", "-y", "-p", work / f"torch-{version}", "-c", "conda-forge", *wanted], check=True
        )


class Site:
    """Nothing is compiled: the recipe's source is PyTorch's tests, and its Python has PyTorch already."""

    def __init__(self, work, version, time_limit):
        self.version, self.time_limit = version, time_limit
        self.directory, self.environment = work / f"tests-{version}", work / f"torch-{version}"
        if not self.environment.exists():
            raise Mistake(f"there is no {self.environment}; --download makes it")
        self.report = self.directory / "report.json"
        self.make_source(debian.SourcePackages(work))
        module = self.directory / "modules/all/Python/3.11.0.lua"
        module.parent.mkdir(parents=True, exist_ok=True)
        module.write_text(f"""setenv("EBROOTPYTHON", "{self.environment}")
prepend_path("PATH", "{self.environment}/bin")
prepend_path("PYTHONPATH", "{self.directory}/packages")
""")

    def make_source(self, packages):
        if (self.directory / "tests.tar").exists():
            return
        shutil.rmtree(self.directory, ignore_errors=True)
        self.directory.mkdir()
        debian.unpack(packages.tarballs("python-expecttest/trixie")[0], self.directory / "expecttest").rename(
            self.directory / "packages"
        )
        # A stand-in: run_test.py demands this plugin, and uses it only in PyTorch's own CI.
        (self.directory / "packages/pytest_flakefinder.py").touch()
        (self.directory / "packages/pytest_flakefinder-1.egg-info").write_text("Name: pytest-flakefinder\nVersion: 1\n")
        source = debian.unpack(packages.tarballs(f"pytorch/{SUITES[self.version]}")[0], self.directory / "source")
        (source / "test/test_mishaps.py").write_text(MISHAPS)
        (source / "test/test_unimportable.py").write_text("import torch.absent\n")
        parts = [f"{source.name}/{part}" for part in ("test", "tools", "pytest.ini")]
        subprocess.run(["tar", "-cf", self.directory / "tests.tar", *parts], cwd=source.parent, check=True)
        shutil.rmtree(source.parent)

    def start(self, files, *options, more=""):
        recipe = self.directory / "PyTorch.toml"
        recipe.write_text(f"""name = "PyTorch"
version = "{self.version}"
homepage = "https://pytorch.org"
description = "Its tests alone"
toolchain = "system"
sources = ["tests.tar"]
dependencies = ["Python/3.11.0"]
custom_opts = ["BLAS=Generic"]
skipsteps = ["configure", "build"]
testinstall = false
runtest = "cd test && %(python)s run_test.py -i {" ".join(files)} %(excluded_tests)s -- --save-xml"
{more}
""")
        self.report.unlink(missing_ok=True)
        call = [BLOCKSMITH, "install", recipe, "--prefix", self.directory, "--stop=test", "--report", self.report]
        call += ["--parallel=1", "--waive=no-checksum,pytorch-python-version", f"--test-time-limit={self.time_limit}s"]
        return subprocess.Popen([*call, *options])

    def run(self, *arguments, **keywords):
        status = self.start(*arguments, **keywords).wait()
        return status, json.loads(self.report.read_text())["builds"][0]["tests"]

    def own_results(self):
        """From PyTorch's XML files, with a test as often as it ran."""
        found = Counter()
        for file in self.directory.glob("build/PyTorch/*/*/*/test/test-reports/*/*/*.xml"):
            for case in ElementTree.parse(file).iter("testcase"):
                tags = {child.tag for child in case}
                outcome = "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"
                name = [file.parent.name.replace(".", "/"), case.get("classname").split(".")[-1], case.get("name")]
                found["::".join(name), outcome] += 1
        return found


def outcomes(tests):
    found = [(name, "passed") for name in tests["suites"][0]["passed"]]
    found += [(each["test"], "failed") for each in tests["failed"]]
    return Counter(found + [(each["test"], "skipped") for each in tests["not_run"]])


def counts(site):
    files = FILES[site.version].split()
    status, tests = site.run(files)
    ours, own = outcomes(tests), site.own_results()
    print("Blocksmith:", dict(Counter(outcome for _, outcome in ours)))
    print("Its XML:   ", dict(Counter(outcome for _, outcome in own.elements())))
    expect(ours == own, f"each test has the name and the outcome that the XML has {list((ours - own) + (own - ours))}")
    expect({name.split("::")[0] for name, _ in ours} == set(files), f"each of the {len(files)} files has results")
    expect(status == 0, "the step passes")


def mishaps(site):
    files = ["test_mishaps", "test_unimportable", "test_complex"]
    status, tests = site.run(files, more='excluded_tests = { "" = ["test_complex"] }')
    failed = {each["test"].split("::")[-1]: each["detail"] for each in tests["failed"]}
    expect("SIGSEGV" in failed.pop("test_b_crashes"), "the crash is named")
    expect(failed.pop("test_d_hangs") == "timed out", "so is the hang")
    expect("torch.absent" in failed.pop("test_unimportable"), "the file that cannot be imported has failed")
    if site.version != "1.13.1":
        expect(
            [each["test"].split("::")[-1] for each in tests["flaky"]] == ["test_e_fails_in_its_first_process"],
            "what passes in run_test.py's retry is flaky",
        )
    expect(set(failed) - {"test_e_fails_in_its_first_process"} == {"test_c_fails"}, "the failure is counted once")
    expect(
        [name.split("::")[-1] for name in tests["suites"][0]["passed"]] == ["test_a_passes", "test_f_passes"],
        "the tests before and after them pass",
    )
    expect([each["test"] for each in tests["excluded"]] == ["test_complex"], "the excluded file is named")
    expect(status == 1, "the build fails, although max_failed_tests is 10")


def has_ended_a_file(site):
    """While no other is exiting, whose tests would run again."""
    logs = site.directory.glob("build/PyTorch/*/*.work/results/*/*/whole.run/results.jsonl")
    events = [event for log in logs for event in re.findall(r'"event": "(\w+)"', log.read_text())]
    return "done" in events and events.count("awaits_exit") <= events.count("exited")


def resume(site):
    files = ["test_type_info", "test_native_functions", "test_pytree"]
    shutil.rmtree(site.directory / "build", ignore_errors=True)
    process = site.start(files)
    while process.poll() is None and not has_ended_a_file(site):
        time.sleep(0.1)
    process.send_signal(signal.SIGTERM)
    expect(process.wait() != 0, "it is killed when its first file has ended")
    status, tests = site.run(files, "--resume")
    expect(status == 0 and {name.split("::")[0] for name, _ in outcomes(tests)} == set(files), "the report has all")
    expect(set(site.own_results().values()) == {1}, "by PyTorch's XML, no test has run twice")


def probes(site):
    script = ROOT / "configs/scripts/pytorch_probes.py"

    def probe(name, version=site.version, **variables):
        call = [site.environment / "bin/python", script, name, "--version", version, "--root", site.environment]
        return subprocess.run(call, env=os.environ | variables, check=False).returncode

    for name in ("linear-algebra", "training", "thread-count"):
        expect(probe(name) == 0, f"the probe {name} passes")
    expect(probe("import", "0.1") == 1, "another version fails")
    expect(probe("gpu-training") == 77, "one for GPUs is not run")


SCENES = {scene.__name__: scene for scene in (counts, mishaps, resume, probes)}


def main():
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("work", type=lambda path: Path(path).resolve(), help="the directory for everything")
    parser.add_argument("--download", action="store_true", help="only get the parts; nothing else uses the network")
    parser.add_argument("--only", action="append", choices=SCENES, help="run only this scene")
    parser.add_argument("--version", action="append", choices=SUITES, help="of PyTorch; by default each")
    parser.add_argument("--time-limit", type=int, default=30, help="seconds after which a test, or an import, hangs")
    call = parser.parse_args()
    if call.download:
        return [download(call.work, version) for version in call.version or SUITES]
    enter_network_namespace([HERE / "run", *sys.argv[1:]])
    for version in call.version or SUITES:
        site = Site(call.work, version, call.time_limit)
        for name in call.only or SCENES:
            print(f"\n== {name} of {version}", flush=True)
            SCENES[name](site)
    print("PASSED")


if __name__ == "__main__":
    try:
        main()
    except Mistake as mistake:
        sys.exit(f"error: {mistake}")
