import contextlib
import operator
import re
from typing import Any, Dict, Iterator, List, Mapping, Optional, Set

from blocksmith_bridge import call, engine
from blocksmith_bridge.parameters import Parameters
from easybuild.base.fancylogger import Logger
from easybuild.tools import LooseVersion
from easybuild.tools.build_log import EasyBuildError
from easybuild.tools.config import build_option
from easybuild.tools.toolchain.toolchain import Toolchain

_DEPENDENCIES = ("dependencies", "builddependencies")
_LACKING = """all_dependencies copy count_files dump extend_params get_parsed_multi_deps iterate_options iterating
    local_var_naming_check modules_tool parse parser rawtxt set_keys validate""".split()


def get_toolchain_hierarchy(parent_toolchain: Dict[str, str]) -> List[Dict[str, str]]:
    """The lowest first."""
    try:
        return list(engine.ask("hierarchy", recipe={"toolchain": parent_toolchain}))
    except engine.Refused as refusal:
        raise EasyBuildError("%s", refusal) from refusal


def get_easyblock_class(
    easyblock: Optional[str],
    name: str = "",
    error_on_failed_import: bool = True,
    error_on_missing_easyblock: bool = True,
) -> Optional[type]:
    from easybuild.framework.easyblock import easyblock_class  # noqa: PLC0415, since that needs this file

    found = easyblock_class(easyblock and easyblock.rpartition(".")[2], name or "")
    if not found and (error_on_failed_import if easyblock else error_on_missing_easyblock):
        raise EasyBuildError("there is no easyblock %s", easyblock or f"for {name}")
    return found


def _version_range(text: str) -> Dict[str, Any]:
    """Of --filter-deps, which Blocksmith has checked: VERSION, or [LOW:HIGH] where a bracket may face outward."""
    if ":" not in text:
        text = f"[{text}:{text}]"
    lower, upper = text[1:-1].split(":")
    return {"lower": lower, "upper": upper, "excl_lower": text[0] == "]", "excl_upper": text[-1] == "["}


class EasyConfig:
    """What a hook gets as `ec` or `self.cfg`. In parse_hook, templates are not expanded yet."""

    def __init__(self, parameters: Parameters, path: str) -> None:
        self.parameters = parameters
        self.path = path
        self.log = Logger()
        self.toolchain = Toolchain(parameters)
        self.enable_templating = parameters.is_resolved
        self.template_values = _Templates(parameters)
        self._ours = {*vars(self), "_ours"}

    def own_attributes(self) -> Dict[str, Any]:
        """Those that a hook has added."""
        return {name: value for name, value in vars(self).items() if name not in self._ours}

    def get_ref(self, key: str) -> Any:
        if key in _DEPENDENCIES and self.parameters.is_resolved:
            found = self.parameters.ask("dependencies")
            return Settled(each for each in found if each["build_only"] == (key != "dependencies"))
        try:
            return self.parameters.get(key)
        except engine.Refused as refusal:
            raise EasyBuildError("%s", refusal) from refusal

    def __getitem__(self, key: str) -> Any:
        if key == "parallel":
            return self.parallel
        value = self.get_ref(key)
        return self.parameters.expand(value) if self.enable_templating else value

    def __setitem__(self, key: str, value: Any) -> None:
        if key in _DEPENDENCIES and self.parameters.is_resolved and value != self.get_ref(key):
            Settled().refuse()
        try:
            self.parameters.set(key, value)
        except engine.Refused as refusal:
            raise EasyBuildError("%s", refusal) from refusal

    def __contains__(self, key: str) -> bool:
        return self.get(key, self, resolve=False) is not self

    def get(self, key: str, default: Any = None, resolve: bool = True) -> Any:
        try:
            return self[key] if resolve else self.get_ref(key)
        except EasyBuildError:
            return default

    def asdict(self) -> Mapping[str, Any]:
        return _View(self)

    def update(self, key: str, value: Any, allow_duplicate: bool = True) -> None:
        current = self.get_ref(key)
        items = [value] if isinstance(value, str) else value
        if isinstance(current, dict):
            self[key] = {**current, **value}
        elif isinstance(current, str):
            for item in items:
                if allow_duplicate or not re.search(r"(?<!\S)" + re.escape(item) + r"(?!\S)", current):
                    current += f" {item} "
            self[key] = current
        elif isinstance(current, (list, tuple)):
            self[key] = type(current)([*current, *(item for item in items if allow_duplicate or item not in current)])
        else:
            raise EasyBuildError("cannot add to '%s', which is %r", key, current)

    @contextlib.contextmanager
    def disable_templating(self) -> Iterator[bool]:
        earlier, self.enable_templating = self.enable_templating, False
        try:
            yield earlier
        finally:
            self.enable_templating = earlier

    templating_enabled = property(lambda self: self.enable_templating)

    @contextlib.contextmanager
    def allow_unresolved_templates(self) -> Iterator[None]:
        """Here a template without a value always stays as it is."""
        yield

    def resolve_template(self, value: Any, **keywords: Any) -> Any:
        return self.parameters.expand(value)

    def generate_template_values(self) -> None:
        """Blocksmith keeps them up to date."""

    def get_cuda_cc_template_value(self, key: str, required: bool = True) -> str:
        value = str(self.template_values.get(key, ""))
        if required and not value:
            raise EasyBuildError("%%(%s)s needs --cuda-compute-capabilities or cuda_compute_capabilities", key)
        return value

    @property
    def name(self) -> str:
        return str(self["name"])

    @property
    def version(self) -> str:
        return str(self["version"])

    @property
    def easyblock(self) -> Any:
        return self["easyblock"]

    @property
    def parallel(self) -> Any:
        return self.parameters.get("parallel")

    @parallel.setter
    def parallel(self, jobs: int) -> None:
        self["parallel"] = jobs

    def filename(self) -> str:
        toolchain = "" if self.toolchain.is_system_toolchain() else f"-{self.toolchain.name}-{self.toolchain.version}"
        parts = (self["versionprefix"], self.version, toolchain, self["versionsuffix"])
        return f"{self.name}-{''.join(part or '' for part in parts)}.eb"

    def _unit(self, fact: str) -> Any:
        if not self.parameters.is_resolved:
            call.lacks(f"ec.{fact} in parse_hook, where dependencies and names are not settled yet")
        return self.parameters.ask("unit")[fact]

    full_mod_name = property(lambda self: self._unit("full_mod_name"))
    short_mod_name = property(lambda self: self._unit("short_mod_name"))
    mod_subdir = property(lambda self: self._unit("mod_subdir"))

    def dependencies(self, build_only: bool = False, runtime_only: bool = False) -> List[Any]:
        if self.parameters.is_resolved:
            found = [each for each in self.parameters.ask("dependencies") if not each["filtered"]]
            return [each for each in found if not (runtime_only if each["build_only"] else build_only)]
        return [*([] if runtime_only else self["builddependencies"]), *([] if build_only else self["dependencies"])]

    def parse_filter_deps(self) -> Dict[str, Any]:
        specs = (spec.partition("=") for spec in build_option("filter_deps") or ())
        return {name: _version_range(versions) if versions else {"always_filter": True} for name, _, versions in specs}

    def dep_is_filtered(self, dep: Dict[str, Any], filter_deps_specs: Dict[str, Any]) -> bool:
        spec = filter_deps_specs.get(dep["name"])
        if not spec or spec.get("always_filter"):
            return bool(spec)
        for end, low, high in (("lower", spec["lower"], dep["version"]), ("upper", dep["version"], spec["upper"])):
            is_inside = operator.lt if spec["excl_" + end] else operator.le
            if spec[end] and not is_inside(LooseVersion(low), LooseVersion(high)):
                return False
        return True

    def builddependencies(self) -> List[Any]:
        return self.dependencies(build_only=True)

    def dependency_names(self, build_only: bool = False, runtime_only: bool = False) -> Set[str]:
        found = self.dependencies(build_only, runtime_only)
        return {each["name"] if isinstance(each, dict) else each[0] for each in found}

    def __getattr__(self, name: str) -> Any:
        call.no_attribute("ec", name, in_easybuild=name in _LACKING)


class Settled(List[Any]):
    """A list that a build only shows."""

    what = "dependencies"

    def refuse(self, *arguments: Any) -> Any:
        call.lacks(f"way of changing {self.what} during a build; change them in parse_hook")


for _method in "append extend insert remove pop clear sort reverse __setitem__ __delitem__ __iadd__".split():
    setattr(Settled, _method, Settled.refuse)


class _View(Dict[str, Any]):
    """asdict(), which fetches only what is looked at. Its lists and tables are the easyconfig's own in parse_hook."""

    def __init__(self, config: EasyConfig) -> None:
        super().__init__()
        self._config = config

    def __missing__(self, key: str) -> Any:
        if key not in self._config:
            raise KeyError(key)
        return self.setdefault(key, self._config[key])

    def __contains__(self, key: Any) -> bool:
        return key in self._config

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default

    def _whole(self) -> Dict[str, Any]:
        return {name: self[name] for name in self._config.parameters.names()}

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._config.parameters.names())

    def __repr__(self) -> str:
        return repr(self._whole())

    def keys(self) -> Any:
        return self._whole().keys()

    def values(self) -> Any:
        return self._whole().values()

    def items(self) -> Any:
        return self._whole().items()


class _Templates:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters

    def get(self, name: str, default: Any = None) -> Any:
        value = self._parameters.ask("template", name=name)
        return default if value is None else value

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self.get(name)

    def __setitem__(self, name: str, value: Any) -> None:
        if name != "parallel":
            call.lacks(f"assignment to template_values[{name!r}]")
        self._parameters.set(name, value)
