"""The manual's Markdown, as far as its tests need it: fenced blocks, headings and links."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, List, Set, Tuple

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Block:
    """What follows the language on the opening fence is a list of marks, `name` or `name=value`."""

    line: int
    language: str
    marks: Dict[str, str]
    text: str = ""


@dataclass
class Page:
    path: Path
    blocks: List[Block] = field(default_factory=list)
    # The page with its blocks blanked, so that lines keep their numbers.
    prose: str = ""

    def place(self, line: int) -> str:
        return f"{self.path}:{line}"

    def found(self, pattern: str, text: str) -> List[Tuple[int, str]]:
        return [(text.count("\n", 0, match.start()) + 1, match[1]) for match in re.finditer(pattern, text)]

    def code_spans(self) -> List[Tuple[int, str]]:
        return self.found(r"`([^`]+)`", self.prose)

    def links(self) -> List[Tuple[int, str]]:
        without_code = re.sub(r"`[^`]+`", lambda span: "\n" * span[0].count("\n"), self.prose)
        return self.found(r"(?<!\\)\]\(([^)\s]+)\)", without_code)

    def anchors(self) -> Set[str]:
        """As GitHub and GitLab make them."""
        anchors: Set[str] = set()
        for heading in re.findall(r"^#+ (.*)$", self.prose, re.MULTILINE):
            stem = anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            repeats = 0
            while anchor in anchors:
                repeats += 1
                anchor = f"{stem}-{repeats}"
            anchors.add(anchor)
        return anchors


def read_page(path: Path) -> Page:
    page = Page(path)
    block, indent = None, 0
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        fence = re.fullmatch(r"( *)(?:```|~~~)(.*)", line)
        page.prose += "\n" if block or fence else line + "\n"
        if fence and not block:
            language, *marks = shlex.split(fence[2]) or [""]
            block, indent = Block(number, language, dict(mark.partition("=")[::2] for mark in marks)), len(fence[1])
            page.blocks.append(block)
        elif fence:
            block = None
        elif block:
            block.text += line[indent:] + "\n"
    if block:
        raise SystemExit(f"{page.place(block.line)}: this block is never closed")
    return page


def manual(root: Path = ROOT) -> List[Path]:
    return sorted([*root.glob("*.md"), *(root / "docs").rglob("*.md")])
