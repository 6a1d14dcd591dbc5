"""Reads the files that say what to build; README.md describes their keys."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent


class Mistake(Exception):
    """In a set, or in the call."""


@dataclass
class Source:
    package: str  # NAME/SUITE
    prepare: str = ""
    directory: str = ""
    also: list = field(default_factory=list)
    components: list | None = field(default=None, repr=False)


@dataclass
class StandIn:
    packages: list = field(default_factory=list)
    prepare: str = ""
    variables: dict = field(default_factory=dict)
    after: list = field(default_factory=list)


@dataclass
class Build:
    easyconfig: str  # without .eb
    debian: object = None
    sources: dict = field(default_factory=dict)
    amend: str = ""
    options: dict = field(default_factory=dict)
    run: str = ""
    compare: bool = False
    differences: dict = field(default_factory=dict)


@dataclass
class BuildSet:
    name: str
    summary: str
    needs: list = field(default_factory=list)
    packages: list = field(default_factory=list)
    hooks: str = ""
    same_content: list = field(default_factory=list)
    stand_ins: dict = field(default_factory=dict)
    build: dict = field(default_factory=dict)


def made(kind, place, keys):
    try:
        return kind(**keys)
    except TypeError as error:
        raise Mistake(f"{place}: {error}") from None


def read_toml(file):
    try:
        return tomllib.loads(file.read_text())
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise Mistake(f"{file}: {error}") from None


def read_source(place, value):
    return made(Source, place, {"package": value} if isinstance(value, str) else value)


def read_stand_ins(file, table):
    return {
        name: made(StandIn, f"{file}: {name}", {"packages": value} if isinstance(value, list) else value)
        for name, value in table.items()
    }


def read_build(file, easyconfig, keys):
    place = f"{file}: {easyconfig}"
    build = made(Build, place, {"easyconfig": easyconfig, **keys})
    build.debian = build.debian and read_source(place, build.debian)
    build.sources = {name: read_source(place, value) for name, value in build.sources.items()}
    return build


def read_set(name):
    file = HERE / "sets" / f"{name}.toml"
    result = made(BuildSet, file, {"name": name, **read_toml(file)})
    result.stand_ins = read_stand_ins(file, result.stand_ins)
    result.build = {easyconfig: read_build(file, easyconfig, keys) for easyconfig, keys in result.build.items()}
    return result


def with_needs(name):
    """The set, after all that it needs."""
    own = read_set(name)
    found = {each.name: each for needed in own.needs for each in with_needs(needed)}
    return [*found.values(), own]


def stand_ins_of(sets):
    file = HERE / "stand_ins.toml"
    stand_ins = read_stand_ins(file, read_toml(file))
    for each in sets:
        stand_ins |= each.stand_ins
    return stand_ins


def set_names():
    return sorted(file.stem for file in (HERE / "sets").glob("*.toml"))
