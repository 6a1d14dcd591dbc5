"""A site's hooks of every kind, for both tools. What they see goes into share/site, where it must be the same."""

import os
import sys

from easybuild.easyblocks.generic.cmakemake import CMakeMake
from easybuild.framework.easyconfig.easyconfig import get_easyblock_class
from easybuild.tools import LooseVersion
from easybuild.tools.config import build_option, update_build_option
from easybuild.tools.environment import setvar
from easybuild.tools.filetools import apply_regex_substitutions, symlink, write_file
from easybuild.tools.modules import get_software_root
from easybuild.tools.run import run_shell_cmd
from easybuild.tools.toolchain.compiler import OPTARCH_GENERIC

SITE, PLANNED, PREFIXES, OUTPUTS = {}, set(), [], []


def leave(prefix, name, text):
    write_file(os.path.join(prefix, "share/site", name), f"{text}\n")


def start_hook():
    SITE["name"] = "this site"
    setvar("SITE_STAGE", "2023" + os.getenv("SITE_STAGE", ""))


def parse_hook(ec):
    ec["modextravars"] = dict(ec["modextravars"], SITE_PARSED="%(name)s")
    ec["tests"] = ["/bin/true"]  # the hooks around test cases are called only if there are some
    ec.is_old = LooseVersion(ec.version) < LooseVersion("2")
    if ec.name == "Zip":
        ec["builddependencies"].append(ec["dependencies"].pop())
    if ec.name == "UnZip":
        ec["dependencies"].append(("zlib", "1.2.13"))


def pre_build_and_install_loop_hook(easyconfigs):
    PLANNED.update(each["full_mod_name"] for each in easyconfigs)


def begin(self):
    self.steps = []
    return type(self).__name__, self.cfg.is_old, self.full_mod_name in PLANNED, os.environ["SITE_STAGE"]


def add_extension(self):
    if self.name == "cffi":
        with self.cfg.disable_templating():
            self.cfg["exts_list"].append(("ply", "3.11"))


def halve_jobs(self):
    self.cfg.parallel = max(1, self.cfg.parallel // 2)
    return self.cfg.parallel


def choose_flags(self):
    self.earlier_optarch = build_option("optarch")
    if self.name in ("utf8proc", "MarkupSafe"):
        update_build_option("optarch", OPTARCH_GENERIC)


def restore_flags(self):
    update_build_option("optarch", self.earlier_optarch)


def prepared(self):
    restore_flags(self)
    return os.environ["CFLAGS"], self.toolchain.comp_family(), get_software_root("binutils"), os.getcwd()


def configure(self):
    if self.name == "bzip2":
        apply_regex_substitutions("bzip2.c", [("file compressor", "file compressor of " + SITE["name"])])
    if self.name == "argtable":
        self.cfg.update("configopts", "--mandir=%(installdir)s/manual")
    if isinstance(self, CMakeMake):
        self.cfg.update("configopts", "-DBUILD_TESTING=OFF")
    setvar("SITE_CONFIGURED", self.name)
    own = get_easyblock_class(self.cfg.easyblock, name=self.name)
    return own.__name__, issubclass(own, CMakeMake), sorted(self.cfg.dependency_names()), self.start_dir


def installed(self):
    if self.name == "zlib":
        symlink("libz.so", os.path.join(self.installdir, "lib/libzlib.so"), use_abspath_source=False)
    return run_shell_cmd("echo $SITE_CONFIGURED $CC $(grep -s ^BUILD_TESTING CMakeCache.txt)").output


def add_command(self):
    with self.cfg.disable_templating():
        self.cfg.update("postinstallcmds", ["echo SITE_WORD %(version)s"])


def edit_module(self):
    with self.cfg.disable_templating():
        self.cfg["modextravars"]["SITE_LATE"] = "%(version)s"


def finish(self):
    leave(self.installdir, "steps", "\n".join(self.steps))
    PREFIXES.append(self.installdir)


WORK = {
    "pre_easyblock": begin,
    "pre_fetch": add_extension,
    "post_ready": halve_jobs,
    "post_extract": lambda self: len(os.listdir(self.builddir)),
    "pre_prepare": choose_flags,
    "post_prepare": prepared,
    "pre_configure": configure,
    "post_install": installed,
    "post_extensions": lambda self: [each.name for each in self.ext_instances],
    "pre_postproc": add_command,
    "post_postproc": lambda self: OUTPUTS[-1:],
    "pre_module": edit_module,
    "post_module": lambda self: os.path.isfile(self.mod_filepath),
    "post_easyblock": finish,
}


def define(name):
    def hook(self):
        seen = WORK[name](self) if name in WORK else None
        self.steps.append(f"{name} {seen}")

    globals()[name + "_hook"] = hook


STEPS = """easyblock fetch ready extract patch prepare configure build test install extensions postiter postproc
    sanitycheck cleanup module permissions package testcases"""
for step in STEPS.split():
    define("pre_" + step)
    define("post_" + step)


def pre_single_extension_hook(ext):
    choose_flags(ext)
    ext.cfg["preinstallopts"] += f" echo $CFLAGS >{ext.installdir}/share/site/{ext.name}.flags && "
    leave(ext.installdir, ext.name, f"{ext.version} of {ext.master.name}")


def post_single_extension_hook(ext):
    restore_flags(ext)


def pre_run_shell_cmd_hook(cmd, **keywords):
    return cmd.replace("SITE_WORD", "replaced") if "SITE_WORD" in cmd else None


def post_run_shell_cmd_hook(cmd, exit_code=None, output=None, **keywords):
    if "echo replaced" in cmd:
        OUTPUTS.append((exit_code, output))


def module_write_hook(self, path, text):
    return text + 'setenv("SITE_WRITTEN", "yes")\n'


def post_build_and_install_loop_hook(results):
    SITE["succeeded"] = all(result["success"] for _, result in results)


def end_hook():
    for prefix in PREFIXES:
        leave(prefix, "end", SITE)


def fail_hook(error):
    print(f"the hooks were told: {error}", file=sys.stderr)


cancel_hook = crash_hook = fail_hook
