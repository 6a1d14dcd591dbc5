"""Draws the README's pictures from what the program prints in the example site.

usage: pictures.py BUILD-DIR
"""

import re
import sys
import tempfile
from pathlib import Path
from typing import List
from xml.sax.saxutils import escape

from example_site import ExampleSite
from pages import ROOT

PROFILES = ("zen2", "zen4-h100", "broadwell-k80", "cascadelake-v100", "icelake-a100")
# All builds run on this machine, so the fault that the matrix is to find has to be planted.
FAULT = """[[rule]]
id = "planted-fault"
why = "1,000 cells do not add up to exactly 1"
when = { name = "solver", cpu.vendor = "amd" }
then = { set.preconfigopts = "sed -i s/1024/1000/ %(builddir)s/CMakeLists.txt &&" }
"""
KNOWN = """[[rule]]
id = "inexact-sum"
why = "Ten tenths need not be exactly 1"
when = { name = "solver" }
then = { exclude_tests = ["rounding"] }
"""
COLOURS = {"31": "#ff7b72", "32": "#56d364", "33": "#e3b341", "36": "#79c0ff", "90": "#8b949e"}
ESCAPE = re.compile(r"\x1b\[([\d;]*)m")
COLUMNS, COLUMN_WIDTH, LINE_HEIGHT, MARGIN = 104, 7.8, 17, 12


def excerpt(site: ExampleSite, command: str, status: int, *starts: str) -> List[str]:
    """The command, and the lines of its output that start as given, with `...` for those between them."""
    [(ended, output)] = site.run([f"{command} --color always"])
    shown = [f"\x1b[1;36m$ {command}\x1b[0m"]
    missing, gap = set(starts), False
    for line in filter(None, output.splitlines()):
        found = {start for start in starts if ESCAPE.sub("", line).lstrip().startswith(start)}
        if found:
            shown += ["\x1b[90m...\x1b[0m", line] if gap else [line]
        missing -= found
        gap = not found
    if ended != status or missing:
        sys.exit(f"{command}\nexited with {ended}, and lacks the lines {sorted(missing)}:\n{output}")
    return shown


def spans(line: str) -> str:
    """Each word has its own position, so that columns line up in any monospace font."""
    parts = ESCAPE.split(line)
    column, drawn = 0, ""
    for codes, text in zip(["", *parts[1::2]], parts[::2]):
        style = "".join(f' fill="{COLOURS[code]}"' for code in codes.split(";") if code in COLOURS)
        style += ' font-weight="bold"' if "1" in codes.split(";") else ""
        for words in re.finditer(r"\S+( \S+)*", text):
            x = MARGIN + (column + words.start()) * COLUMN_WIDTH
            drawn += f'<tspan x="{x:.1f}"{style}>{escape(words[0])}</tspan>'
        column += len(text)
    if column > COLUMNS:
        sys.exit(f"this line is too wide for the picture: {line}")
    return drawn


def draw(name: str, lines: List[str]) -> None:
    width, height = round(COLUMNS * COLUMN_WIDTH) + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = [f'<text y="{MARGIN + 13 + row * LINE_HEIGHT}">{spans(line)}</text>\n' for row, line in enumerate(lines)]
    (ROOT / "docs" / name).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13" fill="#e6edf3">\n'
        f'<rect width="{width}" height="{height}" rx="6" fill="#161b22"/>\n{"".join(rows)}</svg>\n'
    )


def failed_and_resumed(site: ExampleSite) -> List[str]:
    (site.path / "sum.toml").write_text(KNOWN)
    install = "blocksmith install solver-2.2.toml"
    return [
        *excerpt(site, f"{install} --robot", 1, "error:", "| 10 cells", "reopen:"),
        *excerpt(site, f"{install} --hooks sum.toml --resume", 0, "solver/2.2:", "installed", "tests:", "excluded:"),
    ]


def matrix(site: ExampleSite) -> List[str]:
    (site.path / "fault.toml").write_text(FAULT)
    (site.path / "nodes").mkdir()
    install = "blocksmith install solver-2.1.toml --robot --hooks fault.toml"
    site.run([f"{install} --host {host} --prefix trees/{host} --report nodes/{host}.json" for host in PROFILES])
    starts = (
        "zen2  ",
        "grid/",
        "solver/",
        "For ",
        "- large",
        "It fails",
        "[[rule]]",
        "id =",
        "why =",
        "when =",
        "then =",
    )
    return excerpt(site, "blocksmith report matrix nodes", 0, *starts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="pictures-") as scratch:
        example = ExampleSite(Path(scratch).resolve(), Path(sys.argv[1]).resolve())
        draw("run.svg", failed_and_resumed(example))
        draw("matrix.svg", matrix(example))
