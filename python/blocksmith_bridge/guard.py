"""Notes what a hook does to files and which commands it runs. In a dry call it keeps the hook from doing so."""

import builtins
import ctypes
import functools
import hashlib
import io
import os
import shutil
import socket
import struct
import subprocess
from typing import Any, Callable

from blocksmith_bridge import call

OS_CHANGES = """chmod chown fchmod fchown lchown link makedirs mkdir mkfifo mknod remove removedirs removexattr rename
    renames replace rmdir setxattr symlink truncate unlink utime kill killpg"""
SHUTIL_CHANGES = "chown copy copy2 copyfile copymode copystat copytree make_archive move rmtree unpack_archive"
OS_COMMANDS = "system fork forkpty execv execve posix_spawn posix_spawnp"
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

_depth = 0


class Guarded:
    """An object, since a function would turn into a method where pathlib keeps it in a class."""

    def __init__(self, name: str, original: Callable[..., Any], instead: Callable[..., Any]) -> None:
        self.__name__ = name
        self.original = original
        self.instead = instead

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        words = [str(word) for word in arguments[:2] if isinstance(word, (str, os.PathLike))]
        if self.__name__ == "write_file":  # what it writes may be a licence key, and acts go into the record
            words[1:] = ["#" + hashlib.sha256(repr((arguments[1:], keywords)).encode()).hexdigest()[:8]]
        return self.perform(" ".join([self.__name__] + words), arguments, keywords)

    def perform(self, text: str, arguments: Any, keywords: Any) -> Any:
        global _depth
        if _depth == 0:
            call.current.act(text)
        _depth += 1  # what rmtree does in turn is no news
        try:
            return (self.instead if call.current.dry else self.original)(*arguments, **keywords)
        finally:
            _depth -= 1


def _nothing(*arguments: Any, **keywords: Any) -> None:
    return None


def changes_files(function: Callable[..., Any]) -> Callable[..., Any]:
    return Guarded(function.__name__, function, _nothing)


def unknown_output(*arguments: Any, **keywords: Any) -> Any:
    call.current.halt("needs_build", "what follows depends on a command that runs only in a build")


def _guard_open() -> None:
    text_open, raw_open = builtins.open, os.open
    write = Guarded("write", text_open, lambda file, *rest, **more: text_open(os.devnull, _plain(rest, more)))
    raw_write = Guarded("write", raw_open, lambda *rest, **more: raw_open(os.devnull, os.O_RDWR))

    def _plain(rest: Any, more: Any) -> str:
        return "w+b" if "b" in (rest[0] if rest else more["mode"]) else "w+"

    def guarded_open(file: Any, *rest: Any, **more: Any) -> Any:
        mode = rest[0] if rest else more.get("mode", "r")
        if isinstance(file, int) or file == os.devnull or not set(mode) & set("wax+"):
            return text_open(file, *rest, **more)
        return write.perform(f"write {file}", (file,) + rest, more)

    def guarded_raw_open(path: Any, flags: int, *rest: Any, **more: Any) -> Any:
        if path == os.devnull or not flags & WRITING:
            return raw_open(path, flags, *rest, **more)
        return raw_write.perform(f"write {path}", (path, flags) + rest, more)

    # Not as plain functions, for the same reason as Guarded.
    for module in (builtins, io):
        vars(module)["open"] = functools.partial(guarded_open)
    vars(os)["open"] = functools.partial(guarded_raw_open)


def _guard_commands() -> None:
    start, connect = subprocess.Popen.__init__, socket.socket.connect
    spawn = Guarded("run", start, lambda *rest, **more: _if_allowed(start, rest, more))
    contact = Guarded("connect", connect, unknown_output)

    def guarded_start(process: Any, args: Any, *rest: Any, **more: Any) -> None:
        words = args if isinstance(args, (list, tuple)) else [args]
        spawn.perform("run " + " ".join(map(str, words)), (process, args) + rest, more)

    def guarded_connect(link: Any, address: Any) -> None:
        contact.perform(f"connect to {address}", (link, address), {})

    type.__setattr__(subprocess.Popen, "__init__", guarded_start)
    type.__setattr__(socket.socket, "connect", guarded_connect)
    for name in OS_COMMANDS.split():
        if hasattr(os, name):
            original = getattr(os, name)
            setattr(os, name, Guarded(name, original, lambda *rest, _it=original, **more: _if_allowed(_it, rest, more)))


def _if_allowed(function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
    return function(*arguments, **keywords) if call.current.may_run_commands else unknown_output()


def install() -> None:
    for module, names in ((os, OS_CHANGES), (shutil, SHUTIL_CHANGES)):
        for name in names.split():
            setattr(module, name, Guarded(name, getattr(module, name), _nothing))
    _guard_open()
    _guard_commands()


def forbid_writing() -> bool:
    """Has the kernel keep this process and its commands from writing files and from TCP. False without Landlock."""
    create_ruleset, add_rule, restrict_self, no_new_privileges = 444, 445, 446, 38
    libc = ctypes.CDLL(None)
    size = ctypes.c_size_t
    version = libc.syscall(create_ruleset, None, size(0), 1)
    if version < 3:  # before that, it cannot forbid truncating
        return False
    write_file, truncate = 1 << 1, 1 << 14
    removing_making_and_moving = 0b11111111110000
    rights = struct.pack("QQ", write_file | truncate | removing_making_and_moving, 3 if version >= 4 else 0)
    ruleset = libc.syscall(create_ruleset, rights, size(len(rights)), 0)
    null = os.open(os.devnull, os.O_RDONLY)
    libc.syscall(add_rule, ruleset, 1, struct.pack("=Qi", write_file | truncate, null), 0)
    libc.prctl(no_new_privileges, size(1), size(0), size(0), size(0))
    return bool(libc.syscall(restrict_self, ruleset, 0) == 0) and _forbid_changing_metadata(libc)


def _forbid_changing_metadata(libc: Any) -> bool:
    """Landlock lets modes, owners, times and extended attributes be changed, so seccomp refuses those calls."""
    numbers = {
        "x86_64": [90, 91, 92, 93, 94, 132, 188, 189, 190, 197, 198, 199, 235, 260, 261, 268, 280],
        "aarch64": [5, 6, 7, 14, 15, 16, 52, 53, 54, 55, 88],
    }.get(os.uname().machine)
    if not numbers:
        return False
    load, jump_if_equal, answer, allow, not_permitted = 0x20, 0x15, 0x06, 0x7FFF0000, 0x00050001
    steps = [(load, 0, 0, 0)]
    for number in numbers + [452, 463, 466]:  # fchmodat2, setxattrat and removexattrat, on every architecture
        steps += [(jump_if_equal, 0, 1, number), (answer, 0, 0, not_permitted)]
    steps.append((answer, 0, 0, allow))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    set_seccomp, as_filter = 22, ctypes.c_size_t(2)
    return bool(libc.prctl(set_seccomp, as_filter, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0)
