"""Turns a site's toolchain classes into the tables that its TOML would hold, or says why that cannot be."""

import ast
import importlib
import importlib.machinery
import os
import sys
from types import ModuleType
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

from easybuild import toolchains
from easybuild.toolchains import Declared, catalog

from blocksmith_bridge import call
from blocksmith_bridge.engine import Message

ROLES = ["compiler", "cuda", "mpi", "library"]
LIBRARIES = ["blas", "lapack", "blacs", "scalapack", "fft"]
LANGUAGES = ["CC", "CXX", "F77", "F90", "FC"]

# For each attribute that a class may set: the role or library whose part it changes, and the key there.
DECLARATIONS = {
    **{f"{of.upper()}_MODULE_NAME": (of, "software") for of in ["compiler", "mpi"] + LIBRARIES},
    **{f"{of.upper()}_FAMILY": (of, "family") for of in ["compiler", "mpi"]},
    **{f"COMPILER_{language}": ("compiler", f"commands.{language}") for language in LANGUAGES},
    **{f"MPI_COMPILER_MPI{language}": ("mpi", f"commands.{language}") for language in LANGUAGES},
    **{f"{of.upper()}_FAMILY": (of, f"{of}.family") for of in LIBRARIES},
    **{f"{of.upper()}_LIB": (of, f"{of}.libraries") for of in LIBRARIES},
    **{f"{of.upper()}_LIB_MT": (of, f"{of}.threaded") for of in LIBRARIES},
    **{f"{of.upper()}_LIB_DIR": (of, "library_folders") for of in LIBRARIES},
    **{f"{of.upper()}_INCLUDE_DIR": (of, f"{of}.header_folders") for of in LIBRARIES},
    "COMPILER_CUDA_MODULE_NAME": ("cuda", "software"),
    "LIB_MATH": ("compiler", "libraries"),
    "LIB_MULTITHREAD": ("compiler", "thread_libraries"),
    "MPI_LIBRARY_NAME": ("mpi", "libraries"),
}
# A LAPACK without libraries is in the BLAS anyway.
OTHER_ATTRIBUTES = ["NAME", "SUBTOOLCHAIN", "OPTIONAL", "LAPACK_IS_BLAS"]

Problem = NamedTuple("Problem", [("message", str), ("file", str), ("line", int)])


class Loader(importlib.machinery.SourceFileLoader):
    """A file that cannot run still has classes, so that only the toolchains which need it are refused."""

    def syntax(self) -> List[ast.ClassDef]:
        tree = ast.parse(self.get_data(self.path), self.path)
        return [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]

    def methods(self, of: Optional[str] = None) -> Optional[Problem]:
        for node in self.syntax():
            methods = [item for item in node.body if isinstance(item, ast.FunctionDef)]
            if methods and of in (None, node.name):
                message = f"the class {node.name} has methods, such as {methods[0].name}, which Blocksmith cannot run"
                return Problem(message, self.path, methods[0].lineno)
        return None

    def line_of(self, class_name: str, attribute: str = "") -> int:
        for node in self.syntax():
            if node.name == class_name:
                return getattr(_assignment(node, attribute), "lineno", node.lineno)
        return 0

    def exec_module(self, module: ModuleType) -> None:
        classes, outer, own = self.syntax(), call.current, call.Call()
        run = super().exec_module
        own.run(lambda: run(module))
        call.current = outer
        if not own.failure:
            return
        problem = self.methods() or Problem(*(own.failure[key] for key in Problem._fields))
        names = {node.name: _literal(_assignment(node, "NAME")) for node in classes}
        if not any(names.values()) and self.name.split(".")[2] not in toolchains.KINDS and not self.methods():
            outer.failure = own.failure  # no toolchain would ever report it
            raise call.Halt()
        for class_name, name in names.items():
            attributes = {"__module__": self.name, "_problem": problem, **({"NAME": name} if name else {})}
            setattr(module, class_name, type(class_name, (Declared,), attributes))


def _assignment(node: ast.ClassDef, attribute: str) -> Optional[ast.Assign]:
    assignments = (item for item in node.body if isinstance(item, ast.Assign))
    return next((item for item in assignments if getattr(item.targets[0], "id", None) == attribute), None)


def _literal(assignment: Optional[ast.Assign]) -> Any:
    try:
        return assignment and ast.literal_eval(assignment.value)
    except ValueError:
        return None


def _is_in_toml(toolchain: Any) -> bool:
    return bool(catalog()["definitions"].get(toolchain, {}).get("is_sites"))


class Composition:
    """The parts of one toolchain. With `variant`, of those versions that have this component."""

    def __init__(self, toolchain: Any, loaders: Dict[str, Loader], variant: str = "") -> None:
        self.loaders = loaders
        self.variant = variant
        self.prefix = toolchain.NAME + "/" + (variant and variant + "/")
        self.known = dict(catalog()["parts"])
        self.own_parts: Dict[str, Message] = {}
        self.problems: List[Problem] = []
        self.variants: List[str] = []
        self.parts = self.parts_of(toolchain)

    def parts_of(self, owner: Any) -> List[str]:
        attributes = vars(owner)
        if _is_in_toml(attributes.get("NAME")) and "_definition" not in attributes:
            return self.parts_of(toolchains.toolchain_class(owner.NAME))
        if "_definition" in attributes:
            variants = {each["with"]: each["parts"] for each in owner._definition.get("variants", [])}
            self.variants += [name for name in variants if name not in self.variants]
            return list(variants.get(self.variant, owner._definition["parts"]))
        parts: List[str] = []
        for part in (part for base in owner.__bases__ for part in self.parts_of(base)):
            role = self.known[part]["role"]
            if part not in parts and (role == "library" or not self.provider(parts, role)):
                parts.append(part)
        self.declare(owner, parts)
        return sorted(parts, key=lambda part: ROLES.index(self.known[part]["role"]))

    def provider(self, parts: List[str], of: str) -> Optional[str]:
        return next((part for part in parts if of in [self.known[part]["role"], *self.known[part]["libraries"]]), None)

    def declare(self, owner: Any, parts: List[str]) -> None:
        loader = self.loaders.get(owner.__module__)
        problem = vars(owner).get("_problem") or (loader and loader.methods(owner.__name__))
        if problem:
            self.problems.append(problem)
        for attribute, value in vars(owner).items() if owner is not object else []:
            if attribute.startswith("_") and not callable(value) or attribute in OTHER_ATTRIBUTES:
                continue
            if attribute not in DECLARATIONS or not self.change(owner, parts, *DECLARATIONS[attribute], value):
                place = (loader.path, loader.line_of(owner.__name__, attribute)) if loader else ("", 0)
                self.problems.append(Problem(f"Blocksmith cannot take {owner.__name__}.{attribute}", *place))

    def change(self, owner: Any, parts: List[str], of: str, key: str, value: Any) -> bool:
        """Puts a part of the class's own in the place of the one that it changes. False if no part can say this."""
        texts = [value] if isinstance(value, str) else value or []
        if not isinstance(texts, (list, tuple)) or not all(isinstance(text, str) and "%" not in text for text in texts):
            return False
        base = self.provider(parts, of)
        if key == "software":  # these are alternatives, while EasyBuild lists all that make up the compiler
            texts = [name for name in texts if of != "compiler" or name not in ("CUDA", "ifort", "xlf")]
            if base and set(texts) <= set(self.known[base]["software"]):
                return True
        if not base and of in LIBRARIES:
            base = next((part for part in parts if part.endswith("any-library")), None)
        if not base:
            return False
        own = f"{self.prefix}{owner.__name__}/"
        name = parts[parts.index(base)] = base if base.startswith(own) else own + base
        facts = self.known.setdefault(name, dict(self.known[base]))
        part = self.own_parts.setdefault(name, {"extends": base, "cases": [{"when": {}}]})
        if key == "software":
            if part.get(key, texts) != texts:
                return False
            facts[key] = texts
        if of in LIBRARIES:
            facts["libraries"] = [*facts["libraries"], of]
            part.setdefault(of, {})
        outer, _, inner = key.rpartition(".")
        for table in (part, part["cases"][0]):  # or a case of the part below would win
            is_one = isinstance(value, str) and key != "software"
            (table.setdefault(outer, {}) if outer else table)[inner] = value if is_one else list(texts)
        return True


def _subtoolchains(toolchain: Any) -> List[Any]:
    below = toolchain.SUBTOOLCHAIN or []
    entries = [below] if isinstance(below, str) else below
    return ["system" if entry == "dummy" else entry if isinstance(entry, str) else list(entry) for entry in entries]


class SiteToolchains:
    def __init__(self, files: List[str]) -> None:
        self.loaders: Dict[str, Loader] = {}
        self.replaced_parts: List[Tuple[str, Loader]] = []
        for file in files:
            kind = os.path.basename(os.path.dirname(file))
            module = (kind + "." if kind in toolchains.KINDS else "") + os.path.basename(file)[:-3]
            loader = Loader(f"{toolchains.__name__}.{module}", file)
            if kind in toolchains.KINDS and toolchains.parts_in(module):
                self.replaced_parts += [(part, loader) for part in toolchains.parts_in(module).values()]
            else:
                self.loaders.setdefault(loader.name, loader)

    def describe(self) -> List[Message]:
        """Each is a toolchain::PythonToolchain."""
        if self.loaders:
            _offer_bases()
        described: Dict[str, Message] = {}
        for name, loader in self.loaders.items():
            for value in list(vars(importlib.import_module(name)).values()):
                is_own = isinstance(value, type) and issubclass(value, Declared) and value.__module__ == name
                if is_own and vars(value).get("NAME") and not _is_in_toml(vars(value)["NAME"]):
                    described.setdefault(vars(value)["NAME"], self.toolchain(value, loader))
        for name, definition in catalog()["definitions"].items() if self.replaced_parts else []:
            problem = self.replacement_in(definition["parts"])
            if problem and name not in described and not definition["is_sites"]:
                described[name] = {"name": name, "problem": problem._asdict()}
        return list(described.values())

    def replacement_in(self, parts: List[str]) -> Optional[Problem]:
        for part, loader in self.replaced_parts:
            if part in [name.rpartition("/")[2] for name in parts] and not catalog()["parts"][part]["is_sites"]:
                message = f"this file replaces the part '{part}', which Blocksmith has in TOML"
                return Problem(message, loader.path, getattr(loader.methods(), "line", 1))
        return None

    def toolchain(self, value: Any, loader: Loader) -> Message:
        place = {"file": loader.path, "line": loader.line_of(value.__name__)}
        main = Composition(value, self.loaders)
        variants = [Composition(value, self.loaders, component) for component in main.variants]
        described: Message = dict(place, name=value.NAME)
        problem = next(iter(main.problems), None) or self.replacement_in(main.parts)
        if main.provider(main.parts, "compiler"):
            described["parts"] = {name: part for each in [main, *variants] for name, part in each.own_parts.items()}
            described["definition"] = {
                "subtoolchains": _subtoolchains(value),
                "parts": main.parts,
                "optional": bool(value.OPTIONAL),
                "variants": [{"with": each.variant, "parts": each.parts} for each in variants],
            }
        elif not problem:
            problem = Problem(
                f"the class {value.__name__} has no compiler", loader.path, loader.line_of(value.__name__)
            )
        return dict(described, problem=problem and problem._asdict())


def _offer_bases() -> None:
    """EasyBuild's classes for components that start from nothing."""
    for class_name, part in dict(Compiler="compiler", Mpi="mpi", LinAlg="library", Fft="library").items():
        kind = class_name.lower()
        name = "easybuild.tools.toolchain." + kind
        module = importlib.import_module(name) if kind == "compiler" else sys.modules.setdefault(name, ModuleType(name))
        setattr(module, class_name, toolchains.component_class(class_name, "any-" + part))
