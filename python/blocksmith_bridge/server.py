"""Loads a hooks file, and calls its hooks as Blocksmith asks."""

import fcntl
import importlib.machinery
import os
import sys
import tempfile
import traceback
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any, Dict, List, Optional

from easybuild.framework.easyblock import EasyBlock, easyblock_for
from easybuild.framework.easyconfig.easyconfig import EasyConfig
from easybuild.tools import config
from easybuild.tools.build_log import EasyBuildError
from easybuild.tools.run import RunShellCmdResult

from blocksmith_bridge import attributes, easyconfig_file, engine, environment, guard, memory, parameters
from blocksmith_bridge.call import Call, is_site_file, table_watcher
from blocksmith_bridge.engine import Message
from blocksmith_bridge.parameters import Parameters, UnitParameters


class Server:
    def __init__(self) -> None:
        self.module = ModuleType("site_hooks")
        self.memory = memory.Memory(self.module, None)
        self.is_confined = False
        self.after_start: Dict[str, str] = {}
        self.package: Optional[EasyBlock] = None
        self.known_modules = {*sys.modules, self.module.__name__}
        self.imports = False
        # All that hooks and their commands print is Blocksmith's to show.
        self.output = tempfile.TemporaryFile("w+b", 0)
        fcntl.fcntl(self.output, fcntl.F_SETFL, os.O_APPEND)
        self.errors = os.fdopen(os.dup(2), "w", 1)
        for descriptor in (1, 2):
            os.dup2(self.output.fileno(), descriptor)

    def load(self, request: Message) -> Message:
        parameters.core_defaults.update(request["defaults"])
        parameters.classic_names.update(request["classic_names"])
        shared = open(request["memory_file"], "r+b", 0) if request["memory_file"] else None
        self.is_confined = request["dry"] and guard.forbid_writing()
        guard.install()
        sys.modules[self.module.__name__] = self.module
        self.module.__file__ = request["file"]
        loader = importlib.machinery.SourceFileLoader(self.module.__name__, request["file"])
        this = self.new_call(request["dry"], in_build=False)
        this.run(lambda: loader.exec_module(self.module))
        self.memory = memory.Memory(self.module, shared)
        hooks = {
            name: getattr(getattr(value, "__code__", None), "co_firstlineno", 0)
            for name, value in vars(self.module).items()
            if name.endswith("_hook") and callable(value)
        }
        return self.reply(this, hooks)

    def new_call(self, dry: bool, in_build: bool) -> Call:
        this = Call(dry, may_run_commands=not dry or (self.is_confined and not in_build))
        this.watchers.append(("environment", environment.watcher()))
        if in_build:
            this.watchers.append(("directory", table_watcher(lambda: {"path": _directory()})))
        this.watchers.append(("options", config.watch_options()))
        return this

    def begin_package(self, request: Message) -> Message:
        self.memory.recall()
        config.forget_options()
        self.package = easyblock_for(EasyConfig(UnitParameters(), request["file"]))
        vars(self.package.cfg).update(attributes.unpack(request["attributes"]))
        return {}

    def call(self, request: Message) -> Message:
        hook = request["hook"]  # none, to have the memory kept
        if hook == "parse":  # what it sets holds for one recipe
            self.after_start = self.after_start or dict(os.environ)
            environment.replace(self.after_start)
        elif "environment" in request:
            environment.replace(request["environment"])
        if os.path.isdir(request.get("directory", "")):
            os.chdir(request["directory"])
        if request.get("recalls"):
            self.memory.recall()
        this = self.new_call(request["dry"], in_build=self.package is not None)
        arguments: List[Any] = request.get("arguments", [])
        keywords: Dict[str, Any] = request.get("keywords", {})
        read: Optional[EasyConfig] = None

        def run() -> Any:
            result = getattr(self.module, hook + "_hook")(*arguments, **keywords)
            return attributes.pack(read.own_attributes()) if read else result

        if hook == "parse":
            config.forget_options()
            source = Parameters(request["recipe"]["parameters"])
            read = EasyConfig(source, request["recipe"]["file"])
            this.watchers.append(("parameters", source.changes))
            arguments = [read]
        elif hook.endswith("_loop"):
            arguments = [[_listed(package, hook.startswith("post")) for package in request.get("packages", [])]]
        elif hook in ("fail", "crash", "cancel"):
            arguments = [KeyboardInterrupt() if hook == "cancel" else EasyBuildError("%s", arguments[0])]
        elif self.package and hook:
            arguments = self.subjects(self.package, request, this) + arguments
        if hook == "post_run_shell_cmd":
            keywords["shell_cmd_result"] = RunShellCmdResult(
                arguments[0], keywords["exit_code"], keywords["output"], None, keywords["work_dir"]
            )
        result = this.run(run) if hook else None
        if request.get("keeps"):
            self.memory.keep()
        return self.reply(this, result if isinstance(result, str) else None)

    def subjects(self, package: EasyBlock, request: Message, this: Call) -> List[Any]:
        package.watch(this)
        if request["hook"].endswith("run_shell_cmd"):
            return []
        return [package.part(request["part"]) if request["part"] else package]

    def note_imports(self) -> None:
        for name in sys.modules.keys() - self.known_modules:
            self.known_modules.add(name)
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            self.imports = self.imports or bool(file and is_site_file(file))

    def reply(self, this: Call, result: Any) -> Message:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        self.output.seek(0)
        output = self.output.read().decode("utf-8", "replace")
        self.output.truncate(0)
        self.note_imports()
        done = {"edits": this.edits, "failure": this.failure, "log": this.log}
        return dict(done, output=output, result=result, imports=self.imports)


def _directory() -> str:
    return os.readlink("/proc/self/cwd")  # unlike getcwd(), also once a hook has removed it


def _listed(package: Message, with_result: bool) -> Any:
    recipe = package["recipe"]
    entry = {
        "ec": EasyConfig(Parameters(recipe["parameters"]), recipe["file"]),
        "spec": recipe["file"],
        "full_mod_name": package["module"],
        "short_mod_name": package["short_module"],
        "hidden": package["hidden"],
    }
    vars(entry["ec"]).update(attributes.unpack(package["attributes"]))
    return (entry, {"success": package["success"]}) if with_result else entry


def serve() -> None:
    server = Server()
    verbs = SimpleNamespace(load=server.load, begin_package=server.begin_package, call=server.call)
    verbs.read_easyconfig = lambda request: server.reply(*easyconfig_file.read(request))
    # Imported late, since hooks need neither.
    verbs.load_classes = lambda request: server.reply(*import_module("blocksmith_bridge.site_classes").load(request))
    verbs.name_module = lambda request: server.reply(*import_module("blocksmith_bridge.naming").name_module(request))
    sys.excepthook = lambda *error: traceback.print_exception(*error, file=server.errors)
    for request in iter(engine.receive, None):
        assert request is not None
        engine.send(getattr(verbs, request["do"])(request))
