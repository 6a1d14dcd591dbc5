import os
import re
import shutil
import stat
from typing import Any, List, Optional

from blocksmith_bridge import call
from blocksmith_bridge.guard import changes_files
from easybuild.tools.build_log import EasyBuildError


def convert_name(name: str, upper: bool = False) -> str:
    name = name.replace("+", "plus").replace("-", "min").replace(".", "")
    return name.upper() if upper else name


def _listed(paths: Any) -> List[str]:
    return [os.fspath(paths)] if isinstance(paths, (str, os.PathLike)) else list(paths)


def _make_parent(path: str) -> None:
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)


def read_file(path: str, log_error: bool = True, mode: str = "r") -> Any:
    try:
        with open(path, mode, **({} if "b" in mode else _AS_TEXT)) as file:
            return file.read()
    except OSError as error:
        if log_error:
            raise EasyBuildError("cannot read %s: %s", path, error.strerror) from error
        return None


_AS_TEXT: Any = {"encoding": "utf-8", "errors": "surrogateescape"}


def which(cmd: str, retain_all: bool = False, **keywords: Any) -> Any:
    places = (shutil.which(cmd, path=folder) for folder in os.getenv("PATH", "").split(":"))
    found = [path for path in places if path]
    return found if retain_all else found[0] if found else None


def change_dir(path: str) -> str:
    earlier = os.getcwd()
    os.chdir(path)
    return earlier


def get_cwd(must_exist: bool = True) -> str:
    return os.getcwd()


def resolve_path(path: str) -> str:
    return os.path.realpath(path)


@changes_files
def write_file(path: str, data: Any, append: bool = False, forced: bool = False, backup: bool = False) -> None:
    if backup:
        call.lacks("write_file(backup=True)")
    _make_parent(path)
    with open(path, "ab" if append else "wb") as file:
        file.write(data.encode(**_AS_TEXT) if isinstance(data, str) else data)


@changes_files
def mkdir(path: str, parents: bool = False, set_gid: bool = False, sticky: bool = False) -> None:
    if os.path.isdir(path):
        return
    (os.makedirs if parents else os.mkdir)(path)
    if set_gid or sticky:
        os.chmod(path, os.stat(path).st_mode | (stat.S_ISGID if set_gid else 0) | (stat.S_ISVTX if sticky else 0))


@changes_files
def symlink(source_path: str, symlink_path: str, use_abspath_source: bool = True) -> None:
    target = os.path.abspath(source_path) if use_abspath_source else source_path
    if not (os.path.islink(symlink_path) and os.readlink(symlink_path) == target):
        os.symlink(target, symlink_path)


@changes_files
def remove_file(path: str) -> None:
    if os.path.lexists(path):
        os.remove(path)


@changes_files
def remove_dir(path: str) -> None:
    if os.path.exists(path):
        shutil.rmtree(path)


@changes_files
def remove(paths: Any) -> None:
    for path in _listed(paths):
        (remove_dir if os.path.isdir(path) and not os.path.islink(path) else remove_file)(path)


@changes_files
def copy_file(path: str, target_path: str, force_in_dry_run: bool = False) -> None:
    _make_parent(target_path)
    shutil.copy2(path, target_path, follow_symlinks=os.path.exists(path))


@changes_files
def copy_files(paths: Any, target_path: str, force_in_dry_run: bool = False, target_single_file: bool = False) -> None:
    if not (target_single_file and len(paths) == 1):
        os.makedirs(target_path, exist_ok=True)
    for path in paths:
        copy_file(path, target_path)


@changes_files
def copy_dir(
    path: str, target_path: str, force_in_dry_run: bool = False, dirs_exist_ok: bool = False, **how: Any
) -> None:
    if not (dirs_exist_ok and os.path.isdir(target_path)):
        shutil.copytree(path, target_path, **how)
        return
    names = os.listdir(path)
    for name in set(names) - set(how["ignore"](path, names) if how.get("ignore") else ()):
        source, target = os.path.join(path, name), os.path.join(target_path, name)
        keeps_link = how.get("symlinks") and os.path.islink(source)
        if os.path.isdir(source) and not keeps_link:
            copy_dir(source, target, dirs_exist_ok=True, **how)
        else:
            shutil.copy2(source, target, follow_symlinks=not keeps_link)


@changes_files
def copy(paths: Any, target_path: str, force_in_dry_run: bool = False, **how: Any) -> None:
    os.makedirs(target_path, exist_ok=True)
    for path in _listed(paths):
        target = os.path.join(target_path, os.path.basename(path))
        copy_dir(path, target, **how) if os.path.isdir(path) else copy_file(path, target)


@changes_files
def move_file(path: str, target_path: str, force_in_dry_run: bool = False) -> None:
    _make_parent(target_path)
    shutil.move(path, target_path)


@changes_files
def apply_regex_substitutions(
    paths: Any,
    regex_subs: Any,
    backup: Any = ".orig.eb",
    on_missing_match: Optional[str] = None,
    match_all: bool = False,
    single_line: bool = True,
) -> None:
    for path in _listed(paths):
        text = read_file(path)
        if backup:
            shutil.copy2(path, path + backup)
        pieces = text.split("\n") if single_line else [text]
        matched = []
        for pattern, replacement in regex_subs:
            regex = re.compile(pattern, re.M) if isinstance(pattern, str) else pattern
            matched.append(any(map(regex.search, pieces)))
            pieces = [regex.sub(replacement, piece) for piece in pieces]
        write_file(path, "\n".join(pieces))
        if on_missing_match == "error" and not (all if match_all else any)(matched):
            raise EasyBuildError("nothing to replace in %s", path)


@changes_files
def adjust_permissions(
    provided_path: str,
    permission_bits: int,
    add: bool = True,
    onlyfiles: bool = False,
    onlydirs: bool = False,
    recursive: bool = True,
    group_id: Optional[int] = None,
    relative: bool = True,
    ignore_errors: bool = False,
) -> None:
    paths = [provided_path]
    for folder, folders, files in os.walk(provided_path) if recursive else ():
        paths += [os.path.join(folder, name) for name in ([] if onlyfiles else folders) + ([] if onlydirs else files)]
    for path in paths:
        try:
            mode = stat.S_IMODE(os.lstat(path).st_mode)
            changed = mode | permission_bits if add else mode & ~permission_bits
            if not os.path.islink(path):
                os.chmod(path, changed if relative else permission_bits)
            if group_id:
                os.lchown(path, -1, group_id)
        except OSError:
            if not ignore_errors:
                raise
