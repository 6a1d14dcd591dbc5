"""The manual's links and paths resolve, the README leads to every page, and the code names only pages that exist.

usage: check_links.py
"""

import re
import sys
from pathlib import Path
from typing import Iterator

from pages import ROOT, manual, read_page

FOLDERS_THAT_NAME_PAGES = ("src", "easyblocks", "configs", "hooks", "modules", "cmake")


def broken_links(root: Path) -> Iterator[str]:
    waiting = [root / "README.md"]
    reached = set(waiting)
    while waiting:
        page = read_page(waiting.pop())
        for line, span in page.code_spans():
            if re.fullmatch(r"(configs|src|tests)/[\w/.-]*", span) and not (root / span).exists():
                yield f"{page.place(line)}: the checkout has no {span}"
        for line, link in page.links():
            if "://" in link:
                continue
            name, _, anchor = link.partition("#")
            target = (page.path.parent / name).resolve() if name else page.path
            if not target.exists():
                yield f"{page.place(line)}: there is no file {name}"
            elif target.suffix == ".md":
                if anchor and anchor not in read_page(target).anchors():
                    yield f"{page.place(line)}: {target.name} has no heading for #{anchor}"
                if target not in reached:
                    reached.add(target)
                    waiting.append(target)
    for path in manual(root):
        if path not in reached:
            yield f"{path}: no chain of links leads here from README.md"


def missing_pages(root: Path) -> Iterator[str]:
    for folder in FOLDERS_THAT_NAME_PAGES:
        for path in sorted((root / folder).rglob("*")):
            text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
            for name in re.findall(r"(?<![\w/])docs/[\w/-]+\.md", text):
                if not (root / name).is_file():
                    yield f"{path}: there is no page {name}"


if __name__ == "__main__":
    sys.exit("\n".join([*broken_links(ROOT), *missing_pages(ROOT)]) or 0)
