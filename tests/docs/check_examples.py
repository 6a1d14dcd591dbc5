"""Runs the examples of one page in a temporary site. CONTRIBUTING.md says how blocks are marked.

usage: check_examples.py BUILD-DIR PAGE
"""

import json
import re
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Iterator, List, Optional

from command_lines import CommandLines
from example_site import NO_SLURM, ExampleSite
from pages import ROOT, Block, Page, read_page

SHELLS = ("sh", "console")
NEEDS = ("slurm", "forge", "easybuild", "network", "root", "hours", "checkout", "gpu", "files")
RECIPE_DEFAULTS = {
    "name": "example",
    "version": "1",
    "homepage": "https://example.org",
    "description": "An example",
    "toolchain": "system",
}
PLUGIN = "#include <blocksmith/plugin.hpp>\nusing namespace blocksmith;\nBLOCKSMITH_PLUGIN(plugin) {\n%s}\n"
# For each mark: the ending of the file, and the command that has the program read it.
LOADERS = {
    "recipe": (".toml", "blocksmith check {} --host icelake-a100"),
    "rules": (".toml", "blocksmith check grid-1.3.toml --hooks {}"),
    "profile": (".toml", "blocksmith host --host {}"),
    "settings": (".toml", "blocksmith config --configfiles {}"),
    "stack": (".yml", "blocksmith check {}"),
    "node-types": (".toml", f"blocksmith install grid-1.3.toml --job --job-node-types {{}} 2>&1 | grep '{NO_SLURM}'"),
    "plugin-body": (".cpp", "blocksmith easyblocks --include-easyblocks {}"),
}


@dataclass
class Command:
    line: int
    text: str
    # None if the page does not show the output.
    shown: Optional[str] = None
    status: int = 0


def commands_in(block: Block) -> List[Command]:
    """The mark `status` is that of the block's last command."""
    commands: List[Command] = []
    for number, line in enumerate(block.text.splitlines(), block.line + 1):
        if commands and commands[-1].text.endswith("\\"):
            commands[-1].text += "\n" + line
        elif block.language == "sh":
            commands += [Command(number, line)] if line.strip() and not line.startswith("#") else []
        elif line.startswith("$ "):
            commands.append(Command(number, line[2:], ""))
        elif commands:
            commands[-1].shown = f"{commands[-1].shown}{line}\n"
        else:
            raise ValueError("a console block starts with a command")
    if not commands:
        raise ValueError("this block has no command")
    commands[-1].status = int(block.marks.get("status", 0))
    return commands


def matches(shown: str, output: str) -> bool:
    """`...` is any text in a line, and by itself any lines. Columns may have another width, since paths do."""

    def lines(text: str) -> List[str]:
        return [" ".join(line.split()) for line in text.splitlines() if line.strip()]

    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n" for line in lines(shown)
    )
    return re.fullmatch(pattern, "".join(line + "\n" for line in lines(output))) is not None


def writing(block: Block, name: str, text: str) -> Command:
    return Command(block.line, f"mkdir -p {PurePath(name).parent} && printf %s {shlex.quote(text)} >{name}")


def loading(block: Block, kind: str) -> List[Command]:
    ending, command = LOADERS[kind]
    name, text = f"example-{block.line}{ending}", block.text
    if kind == "recipe":
        given = re.findall(r"^(\w+) =", text.partition("\n[")[0], re.MULTILINE)
        text = "".join(f'{key} = "{value}"\n' for key, value in RECIPE_DEFAULTS.items() if key not in given) + text
    elif kind == "plugin-body":
        text = PLUGIN % text
    return [writing(block, name, text), Command(block.line, command.format(name))]


def is_used(name: str, later: List[Block]) -> bool:
    """Whether a command that runs, or another file, names the file or a folder that holds it."""
    names = {PurePath(name).name, name, *map(str, list(PurePath(name).parents)[:-1])}
    texts = [block.text for block in later if "needs" not in block.marks and block.language != "text"]
    return any(re.search(rf"(?<![\w.-]){re.escape(each)}(?![\w.-])", text) for each in names for text in texts)


def steps_for(block: Block, later: List[Block], lines: CommandLines) -> List[Command]:
    """What is to be run for a block. Raises ValueError for one that is wrong without running."""
    marks = block.marks
    allowed = ("needs", "run", "status") if block.language in SHELLS else ("file", "from", *LOADERS)
    if any(mark not in allowed for mark in marks):
        raise ValueError(f"the marks of this kind of block are {', '.join(allowed)}")
    if "needs" in marks:
        if marks["needs"] not in NEEDS:
            raise ValueError(f"needs is one of {', '.join(NEEDS)}")
        faults = [fault for command in commands_in(block) for fault in lines.faults_in(command.text)]
        if faults:
            raise ValueError("; ".join(faults))
    elif block.language == "console" or "run" in marks:
        return commands_in(block)
    elif "file" in marks:
        if not is_used(marks["file"], later):
            raise ValueError(f"no later command reads {marks['file']}")
        return [writing(block, marks["file"], block.text)]
    elif "from" in marks:
        if block.text not in (ROOT / marks["from"]).read_text(encoding="utf-8"):
            raise ValueError(f"this is not in {marks['from']}")
    elif marks and block.language not in SHELLS:
        return [command for kind in marks for command in loading(block, kind)]
    elif block.language == "json":
        json.loads(block.text)
    elif block.language != "text" or re.search(r"^\$ ", block.text, re.MULTILINE):
        raise ValueError("nothing checks this block; CONTRIBUTING.md lists the marks")
    return []


def faults_of(page: Page, site: ExampleSite) -> Iterator[str]:
    lines = CommandLines(site)
    for line, span in page.code_spans():
        if span.startswith("blocksmith "):
            yield from (f"{page.place(line)}: {fault}" for fault in lines.faults_in_call(span.split()[1:]))
    commands: List[Command] = []
    for index, block in enumerate(page.blocks):
        try:
            commands += steps_for(block, page.blocks[index + 1 :], lines)
        except (ValueError, OSError) as fault:
            yield f"{page.place(block.line)}: {fault}"
    results = site.run([command.text for command in commands])
    for command, (status, output) in zip(commands, results):
        heading = f"{page.place(command.line)}: {command.text}"
        if status != command.status:
            yield f"{heading}\nexited with {status}, not {command.status}:\n{output}"
        elif command.shown is not None and not matches(command.shown, output):
            yield f"{heading}\nthe page shows:\n{command.shown}but it printed:\n{output}"
    if len(results) < len(commands):
        yield f"{page.place(commands[len(results)].line)}: the shell ended here"


def check(build: Path, page: Path) -> List[str]:
    with tempfile.TemporaryDirectory(prefix="manual-") as scratch:
        return list(faults_of(read_page(page), ExampleSite(Path(scratch).resolve(), build.resolve())))


if __name__ == "__main__":
    sys.exit("\n".join(check(Path(sys.argv[1]), Path(sys.argv[2]))) or 0)
