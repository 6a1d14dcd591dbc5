"""Runs an easyconfig that needs more than Blocksmith's own evaluator, and writes its results as literals."""

import ast
import os
import signal
import sys
import warnings
from collections import abc
from typing import Any, Dict, Optional, Set, Tuple

from blocksmith_bridge import call, environment, guard
from blocksmith_bridge.call import Call
from blocksmith_bridge.engine import Message

MOST_SECONDS = 60
SEQUENCES: Any = (list, tuple, range, abc.Set, abc.ValuesView, map, filter, zip, abc.Generator)


class NoData(Exception):
    """A value that no parameter can hold."""


def _literal(value: Any) -> str:
    if isinstance(value, (str, os.PathLike)):
        return repr(str(value))
    if value is None or isinstance(value, (bool, int, float)):
        return repr(value)
    if isinstance(value, abc.Mapping):
        return "{" + "".join(f"{_literal(key)}: {_literal(item)}, " for key, item in value.items()) + "}"
    if not isinstance(value, SEQUENCES):
        raise NoData(type(value).__name__)
    items = [_literal(item) + ", " for item in value]
    if isinstance(value, (set, frozenset)):  # whose order differs from one process to the next
        items.sort()
    return ("({})" if isinstance(value, tuple) else "[{}]").format("".join(items))


def _root(node: ast.AST) -> Optional[str]:
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


class Names(ast.NodeVisitor):
    """Where each name is set, and which are variables: docs/details/recipe-format.md."""

    def __init__(self, program: ast.AST) -> None:
        self.lines: Dict[str, int] = {}
        self.assigned: Set[str] = set()
        self.read: Set[str] = set()
        self._being_changed: Optional[str] = None
        self.visit(program)

    def is_variable(self, name: str) -> bool:
        return name in self.read or name not in self.assigned

    def visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.stmt):
            targets: Any = node.targets if isinstance(node, ast.Assign) else [vars(node).get("target", node)]
            self._being_changed = _root(node.value if isinstance(node, ast.Expr) else targets[0])
            if isinstance(node, (ast.Assign, ast.AnnAssign)):
                names = [target.id for target in targets if isinstance(target, ast.Name)]
                self.assigned.update(names)
                self.lines.update(dict.fromkeys(names, node.lineno))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id != self._being_changed:
            self.read.add(node.id)
        self.generic_visit(node)


def _note_variables() -> Dict[str, int]:
    """Not those that a library asks for, such as PATH to start a command."""
    variables: Dict[str, int] = {}
    original = type(os.environ).__getitem__
    in_between = {os.getenv.__code__.co_filename, abc.Mapping.get.__code__.co_filename}
    in_between.add(os.path.expandvars.__code__.co_filename)

    def noted(table: Any, name: Any) -> Any:
        frame: Any = sys._getframe(1)
        while frame.f_code.co_filename in in_between:
            frame = frame.f_back
        if call.is_site_file(frame.f_code.co_filename):
            variables.setdefault(os.fsdecode(name), frame.f_lineno)
        return original(table, name)

    type.__setattr__(type(os.environ), "__getitem__", noted)
    return variables


def _literals(values: Dict[str, Any], names: Names, request: Message) -> str:
    lines = [""] * max(names.lines.values(), default=1)
    for name, value in values.items():
        if name.startswith(("_", "local_")) or len(name) == 1 or name in request["constants"]:
            continue
        line = names.lines.get(name, 1)
        try:
            lines[line - 1] += f"{name} = {_literal(value)}; " + (f"_ = {name}; " if names.is_variable(name) else "")
        except NoData as error:
            if name in request["parameters"]:
                place = (request["file"], line, 0, "")
                raise SyntaxError(f"'{name}' cannot hold a value of type {error}", place) from None
    return "\n".join(lines) + "\n"


def read(request: Message) -> Tuple[Call, Any]:
    if request["dry"]:
        guard.forbid_writing()
    guard.install()
    warnings.simplefilter("ignore")  # about escapes such as '\$', which easyconfigs are full of
    variables = _note_variables()
    this = Call(request["dry"])
    this.watchers.append(("environment", environment.watcher()))
    signal.signal(signal.SIGALRM, lambda *_: this.halt("raised", f"it takes more than {MOST_SECONDS} seconds"))
    signal.alarm(MOST_SECONDS)

    def run() -> Message:
        program = ast.parse(request["text"], request["file"])
        values = {name: tuple(it) if isinstance(it, list) else it for name, it in request["constants"].items()}
        exec(compile(program, request["file"], "exec"), values)
        return {"literals": _literals(values, Names(program), request), "variables": variables}

    return this, this.run(run)
