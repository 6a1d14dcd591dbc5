"""A temporary copy of docs/example-site, in which the real program runs. The manual calls it /tmp/site."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import List, Tuple

from pages import ROOT

SHOWN_PATH = "/tmp/site"
NO_SLURM = "this stand-in for Slurm takes no jobs"


class ExampleSite:
    def __init__(self, scratch: Path, build: Path) -> None:
        self.scratch = scratch
        self.path = scratch / "site"
        shutil.copytree(ROOT / "docs/example-site", self.path)
        # For the examples that are typed in the checkout.
        (self.path / "build").symlink_to(build)
        (self.path / "home").mkdir()
        (scratch / "bin").mkdir()
        answers = {"squeue": "", "scontrol": "echo ClusterName = example"}
        for client in ("sbatch", "squeue", "scontrol", "scancel", "srun"):
            stand_in = scratch / "bin" / client
            stand_in.write_text("#!/bin/sh\n" + answers.get(client, f"echo {NO_SLURM} >&2; exit 1") + "\n")
            stand_in.chmod(0o755)
        self.lmod = os.environ.get("LMOD_CMD", "/usr/share/lmod/lmod/libexec/lmod")
        self.environment = {
            "PATH": f"{scratch}/bin:{build}/bin:{os.environ['PATH']}",
            "HOME": f"{self.path}/home",
            "LMOD_CMD": self.lmod,
            "LMOD_IGNORE_CACHE": "1",
            "LMOD_PAGER": "none",
            "XDG_CONFIG_DIRS": f"{self.path}/etc",
            # Shared with the other tests, since the SDK takes seconds to compile.
            "XDG_CACHE_HOME": f"{build}/tests/cache",
            "BLOCKSMITH_CONFIGFILES": f"{self.path}/site.toml",
            "BLOCKSMITH_DEFAULT_ROBOT_PATHS": "",
        }

    def real(self, text: str) -> str:
        return text.replace(SHOWN_PATH, str(self.path))

    def run(self, commands: List[str]) -> List[Tuple[int, str]]:
        """One shell runs them all, as a reader's does. Gives the status and output of each that ended."""
        results = self.scratch / "results"
        shutil.rmtree(results, ignore_errors=True)
        results.mkdir()
        script = 'module() { eval "$("$LMOD_CMD" bash "$@")"; }\n'
        for index, command in enumerate(commands):
            script += f"{{\n{self.real(command)}\n}} >'{results}/{index}' 2>&1\necho $? >>'{results}/statuses'\n"
        subprocess.run(["bash", "-c", script], cwd=self.path, env=self.environment, stdin=subprocess.DEVNULL)
        statuses = (results / "statuses").read_text().split() if (results / "statuses").exists() else []
        return [
            (int(status), (results / str(index)).read_text(errors="replace").replace(str(self.path), SHOWN_PATH))
            for index, status in enumerate(statuses)
        ]

    def output_of(self, *arguments: str) -> Tuple[int, str]:
        ran = subprocess.run(["blocksmith", *arguments], cwd=self.path, env=self.environment, capture_output=True)
        return ran.returncode, ran.stdout.decode()
