"""Checks a command that is not run: the program's own help must know its command and options."""

import re
import shlex
import subprocess
from typing import Dict, Iterator, List, Optional, Set

from example_site import ExampleSite
from pages import ROOT


class CommandLines:
    def __init__(self, site: ExampleSite) -> None:
        self.site = site
        self.known: Dict[str, Optional[Set[str]]] = {}

    def options_of(self, command: str) -> Optional[Set[str]]:
        """None if there is no such command."""
        if command not in self.known:
            status, text = self.site.output_of(command, "--help")
            is_command = status == 0 and re.search(rf"blocksmith {re.escape(command)}\b", text)
            self.known[command] = set(re.findall(r"--[\w-]+", text)) | self.settings() if is_command else None
        return self.known[command]

    def settings(self) -> Set[str]:
        if "" not in self.known:
            names = re.findall(r'"name": ?"([\w-]+)"', self.site.output_of("config", "--json")[1])
            self.known[""] = {prefix + name for name in names for prefix in ("--", "--disable-")}
        return self.known[""] or set()

    def faults_in_call(self, arguments: List[str]) -> Iterator[str]:
        # Placeholders are in capitals. `eb` has EasyBuild's options, so its examples have to run.
        if not arguments or not arguments[0][0].islower() or arguments[0] == "eb":
            return
        options = self.options_of(arguments[0])
        if options is None:
            yield f"blocksmith has no command {arguments[0]}"
            return
        for argument in arguments[1:]:
            if argument.startswith("--") and argument.partition("=")[0] not in options:
                yield f"blocksmith {arguments[0]} has no option {argument}"

    def faults_in(self, command: str) -> Iterator[str]:
        syntax = subprocess.run(["bash", "-n", "-c", command], capture_output=True, text=True)
        if syntax.returncode != 0:
            yield syntax.stderr
            return
        lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = list(lexer)
        for index, word in enumerate(words):
            if word.startswith(("./bootstrap", "tests/", ".ci/")) and not (ROOT / word).exists():
                yield f"the checkout has no {word}"
            if word == "blocksmith" or word.endswith("/bin/blocksmith"):
                rest = words[index + 1 :]
                end = next((place for place, each in enumerate(rest) if each[:1] in "|&;<>()"), len(rest))
                yield from self.faults_in_call(rest[:end])
