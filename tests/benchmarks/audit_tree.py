"""Writes the tree and the advisories of the benchmark `audit`, beside the install model/1 in the given directory.

Each module loads up to five others. A fifth are bundles of 20 Python packages, and the rest have three programs.
Each was built years ago, with one of the last hundred.
"""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

MODULES = 5000
scratch = Path(sys.argv[1])
model_module = (scratch / "model/modules/all/model/1.lua").read_text()
model_record = (scratch / "model/software/model/1/.blocksmith/record.json").read_text()
program = shutil.copy("/bin/true", scratch / "program")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def install(number):
    name = f"p{number}"
    root = scratch / "prefix/software" / name / "1"
    loads = sorted({f"p{number // divisor}/1" for divisor in (2, 3, 7, 50, 500)} - {f"{name}/1"})
    tool = f"p{MODULES - 1 - number % 100}"
    is_bundle = number % 5 == 0
    easyblock = "PythonBundle" if is_bundle else "ConfigureMake"
    extensions = [(f"lib{(number + 251 * index) % MODULES}", "2.0") for index in range(20)] if is_bundle else []
    if number % 25 == 0:
        extensions[0] = (extensions[0][0], "1.4")
    for extension, version in extensions:
        (root / f"lib/python3.11/site-packages/{extension}-{version}.dist-info").mkdir(parents=True)
    if not is_bundle:
        (root / "bin").mkdir(parents=True)
        for each in "abc":
            os.link(program, root / "bin" / each)

    module = model_module.replace(str(scratch / "model/software/model/1"), str(root))
    module += "".join(f'depends_on("{load}")\n' for load in loads)
    if number % 2:
        module = module.replace("Built with Blocksmith", "Built with EasyBuild")
        parameters = {"name": name, "version": "1", "easyblock": easyblock, "exts_list": extensions}
        parameters |= {"homepage": "https://example.org", "description": "A package"}
        parameters["dependencies"] = [tuple(load.split("/")) for load in loads]
        parameters["builddependencies"] = [(tool, "1")]
        lines = "".join(f"{key} = {value!r}\n" for key, value in parameters.items())
        write(root / f"easybuild/{name}-1.eb", lines + "toolchain = SYSTEM\n")
        os.utime(root / "easybuild", (1e9, 1e9))
    else:
        record = json.loads(model_record)
        record.update(name=name, module=f"{name}/1", folder=f"{name}/1", dependencies=loads, modulefiles=[])
        record.update(builddependencies=[f"{tool}/1"], installed="2001-09-09T00:00:00Z")
        listed = [{"name": extension, "version": version} for extension, version in extensions]
        record["recipe"]["parameters"].update(name=name, easyblock=easyblock, exts_list=listed)
        write(root / ".blocksmith/record.json", json.dumps(record, indent=2))
    write(scratch / f"prefix/modules/all/{name}/1.lua", module)


with zipfile.ZipFile(scratch / "osv.zip", "w", zipfile.ZIP_DEFLATED) as advisories:
    for number in range(MODULES):
        install(number)
        affected = {
            "package": {"ecosystem": "PyPI", "name": f"lib{number}"},
            "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "1.30"}]}],
            "versions": [f"1.{minor}" for minor in range(30)],
        }
        advisory = {"id": f"X-{number}", "modified": "2025-01-01T00:00:00Z", "details": "It leaks. " * 80}
        advisories.writestr(f"X-{number}.json", json.dumps(advisory | {"affected": [affected]}))
