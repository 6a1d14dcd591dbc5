import sys
from typing import Any, NoReturn


class EasyBuildError(Exception):
    def __init__(self, msg: str, *arguments: Any, **keywords: Any) -> None:
        self.msg = msg % arguments if arguments else msg
        super().__init__(self.msg)

    def __str__(self) -> str:
        return repr(self.msg)


def print_msg(msg: str, *arguments: Any, silent: bool = False, newline: bool = True, **keywords: Any) -> None:
    if not silent:
        print(msg % arguments if arguments else msg, end="\n" if newline else "", flush=True)


def print_warning(msg: str, *arguments: Any, silent: bool = False, **keywords: Any) -> None:
    if not silent:
        print("WARNING: " + (msg % arguments if arguments else msg).strip(), file=sys.stderr, flush=True)


def print_error(msg: str, *arguments: Any, **keywords: Any) -> NoReturn:
    raise EasyBuildError(msg, *arguments)
