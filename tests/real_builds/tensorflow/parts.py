"""Downloads what TensorFlow's build needs, and makes a source path of it."""

import hashlib
import io
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import stubs

import debian
from sets import Mistake

HERE = Path(__file__).resolve().parent
TENSORFLOW, GOOGLETEST = "tensorflow/sid", "googletest/bookworm"
PACKAGES = (
    "bazel-rules-cc bazel-rules-java bazel-rules-proto bazel-skylib clang libdouble-conversion-dev libnsync-dev "
    "libprotobuf-dev libprotoc-dev libre2-dev patchelf protobuf-compiler python3-protobuf zlib1g-dev"
).split()
CONDA = {
    "bazel": ["bazel=6.5.0"],
    "abseil": ["--no-deps", "libabseil=20230125"],
    # TensorFlow needs a function that Debian's lacks.
    "snappy": ["--no-deps", "snappy=1.1.10"],
    # Its headers hold Eigen and ml_dtypes at the commits that TensorFlow pins.
    "headers": ["--no-deps", "tensorflow-base=2.14.0=cpu_py311*"],
}
HEADERS = "parts/headers/lib/python3.11/site-packages/tensorflow/include"

FROM_SOURCE_PACKAGES = {
    "com_google_benchmark": "benchmark/bookworm",
    "farmhash_archive": "farmhash/bookworm",
    "highwayhash": "highwayhash/bookworm",
    "fft2d": "oourafft/sid",
}
FROM_DIRECTORIES = {
    "bazel_skylib": ["/usr/share/bazel/tools/skylib/*"],
    "rules_cc": ["/usr/share/bazel/rules/cc/*"],
    "rules_java": ["/usr/share/bazel/rules/java/*"],
    "rules_proto": ["/usr/share/bazel/rules/proto/*"],
    "snappy": ["parts/snappy/include/*.h", "parts/snappy/lib/libsnappy.so.1"],
    "eigen_archive": [f"{HEADERS}/Eigen", f"{HEADERS}/unsupported"],
    "ml_dtypes": [f"{HEADERS}/external/ml_dtypes/include", f"{HEADERS}/external/ml_dtypes/LICENSE"],
}
BUILD_FILES = {
    "eigen_archive": "third_party/eigen3/eigen_archive.BUILD",
    "farmhash_archive": "third_party/farmhash/farmhash.BUILD",
    "fft2d": "third_party/fft2d/fft2d.BUILD",
    "highwayhash": "third_party/highwayhash/highwayhash.BUILD",
    "ml_dtypes": "third_party/py/ml_dtypes/ml_dtypes.BUILD",
}
ADDED_FILES = {
    "snappy": {
        "BUILD": 'package(default_visibility = ["//visibility:public"])\nfilegroup(name = "COPYING")\n'
        'cc_library(name = "snappy", srcs = ["libsnappy.so.1"], hdrs = glob(["*.h"]))\n'
    },
    # Debian's versions are too old to have these.
    "com_google_benchmark": {"bazel/benchmark_deps.bzl": stubs.NOTHING.format("benchmark_deps")},
    "bazel_skylib": {
        "rules/expand_template.bzl": "def expand_template(name, out, **kwargs):\n"
        '    native.genrule(name = name, outs = [out], cmd = "false")\n'
    },
}
# The easyblock must find out by itself that the recipe's dependencies provide these.
SYSTEM_LIBRARIES = (
    "com_github_grpc_grpc com_google_absl com_google_protobuf com_googlesource_code_re2 double_conversion nsync snappy "
    "zlib"
).split()

START_BAZEL = """#!/bin/sh
here=$(dirname "$(realpath "$0")")
export JAVA_HOME="$here/lib/jvm"
[ "$1" != --version ] || exec "$here/bin/bazel-real" --version
exec "$here/bin/bazel-real" --install_base="$here/share/bazel/dated/base" --host_jvm_args=-XX:TieredStopAtLevel=1 "$@"
"""


def download(work):
    debian.install_packages(PACKAGES)
    packages = debian.SourcePackages(work / "parts")
    for package in (TENSORFLOW, GOOGLETEST, *FROM_SOURCE_PACKAGES.values()):
        packages.download(package)
    for name, wanted in CONDA.items():
        if not (work / "parts" / name).exists():
            create = ["micromamba", "create", "-y", "-q", "--override-channels", "-c", "conda-forge"]
            subprocess.run([*create, "-p", work / "parts" / name, *wanted], check=True)


def set_up_bazel(prefix):
    """Bazel takes its own files for modified unless their dates lie years ahead."""
    base = prefix / "share/bazel/dated/base"
    if not base.exists():
        shutil.copytree(next(prefix.glob("share/bazel/install/*")), base)
    subprocess.run(["find", base, "-exec", "touch", "-d", "+9 years", "{}", "+"], check=True)
    (prefix / "start").write_text(START_BAZEL)
    (prefix / "start").chmod(0o755)


def pack(archive, paths, files):
    with tarfile.open(archive, "w", dereference=True) as tar:
        for path in paths:
            tar.add(path, f"top/{path.name}")
        for name, text in files.items():
            entry = tarfile.TarInfo(f"top/{name}")
            entry.size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))


def pack_repositories(work, packages, scratch):
    """Returns their names, and leaves TensorFlow unpacked as sources/tensorflow."""
    real = {
        name: sorted(debian.unpack(packages.tarballs(package)[0], scratch / name).iterdir())
        for name, package in FROM_SOURCE_PACKAGES.items()
    }
    for name, patterns in FROM_DIRECTORIES.items():
        real[name] = [path for pattern in patterns for path in sorted((work / pattern).parent.glob(Path(pattern).name))]
    source = debian.unpack(packages.tarballs(TENSORFLOW)[0], scratch / "tensorflow").rename(work / "sources/tensorflow")
    files = stubs.stubs_for(source, {*real, *SYSTEM_LIBRARIES, "com_google_googletest"}) | ADDED_FILES
    names = sorted({*real, *files})
    for name in names:
        pack(work / "sources" / f"{name}.tar", real.get(name, []), files.get(name, {}))
    return names


def make_source_path(work):
    """Returns the lines of the recipe's external_repositories."""
    packages = debian.SourcePackages(work / "parts")
    if not all((work / "parts" / name).exists() for name in CONDA) or debian.missing_packages(PACKAGES):
        raise Mistake(f"parts are missing in {work}; --download brings them")
    if not packages.version(TENSORFLOW).startswith("2.14.1"):
        raise Mistake(f"this test is for TensorFlow 2.14.1, and Debian now has {packages.version(TENSORFLOW)}")
    digest = hashlib.sha256(b"".join((HERE / name).read_bytes() for name in ("parts.py", "stubs.py"))).hexdigest()
    table = work / "sources" / f"{digest}.toml"
    if table.exists():
        return table.read_text()

    set_up_bazel(work / "parts/bazel")
    shutil.rmtree(table.parent, ignore_errors=True)
    table.parent.mkdir()
    (table.parent / "tensorflow.tar.xz").symlink_to(packages.tarballs(TENSORFLOW)[0])
    (table.parent / "release-1.12.1.tar.gz").symlink_to(packages.tarballs(GOOGLETEST)[0])
    lines = []
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        for name in pack_repositories(work, packages, Path(scratch)):
            build_file = f', build_file = "{BUILD_FILES[name]}"' if name in BUILD_FILES else ""
            checksum = hashlib.sha256((table.parent / f"{name}.tar").read_bytes()).hexdigest()
            source = f'{{ filename = "{name}.tar", checksum = "{checksum}" }}'
            lines.append(f'"{name}" = {{ source = {source}{build_file} }}\n')
    table.write_text("".join(lines))
    return table.read_text()
