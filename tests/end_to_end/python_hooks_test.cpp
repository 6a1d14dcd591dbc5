#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// With the names that most hooks use. `note` adds a line to calls.txt.
void write_hooks_py(const Site& site, const std::string& functions) {
    site.write("hooks.py",
               "import os, shutil, subprocess\n"
               "from easybuild.tools import LooseVersion\n"
               "from easybuild.tools.build_log import EasyBuildError, print_msg\n"
               "from easybuild.tools.config import build_option, update_build_option\n"
               "from easybuild.tools.filetools import remove_file, write_file\n"
               "from easybuild.tools.run import run_shell_cmd\n"
               "from easybuild.tools.systemtools import AARCH64, get_cpu_architecture\n"
               "HERE = os.path.dirname(__file__)\n"
               "def note(text): write_file(HERE + '/calls.txt', str(text) + '\\n', append=True)\n" +
                   functions);
}

Strings with_hooks_py(Strings arguments) {
    arguments.insert(arguments.end(), {"--hooks", "hooks.py"});
    return arguments;
}

std::string noted(const Site& site) {
    return join(split_words(try_read_file(site.path("calls.txt")).value_or("")), " ");
}

std::string greeter(const Site& site, const std::string& name = "hello", const std::string& more = {}) {
    return site.recipe(name + "/1.0", site.c_package(name, "1.0") + more);
}

std::string state_of(const Site& site, const std::string& recipe) {
    return site.succeed(with_hooks_py({"plan", recipe, "--json"})).json()["modules"].items().back()["state"].as_text();
}

}  // namespace

TEST_CASE("every hook of a hooks.py is called where EasyBuild calls it") {
    const Site site;
    write_hooks_py(site, R"(
def add(name): globals()[name + '_hook'] = lambda *args, **kwargs: note(name)
for name in 'start parse module_write end fail'.split(): add(name)
for step in '''build_and_install_loop easyblock fetch ready extract patch prepare configure build test install
               extensions postiter postproc sanitycheck cleanup module permissions package testcases'''.split():
    add('pre_' + step), add('post_' + step)
)");
    site.write("case.sh", "#!/bin/sh\n");
    site.succeed(with_hooks_py({"install", greeter(site, "hello", "tests = ['case.sh']\n")}));
    std::string expected = "start parse pre_build_and_install_loop pre_easyblock";
    for (const std::string& step : split_words("fetch ready extract patch prepare configure build test install "
                                               "extensions postiter postproc"))
        expected.append(" pre_").append(step).append(" post_").append(step);
    expected +=
        " module_write pre_sanitycheck post_sanitycheck pre_cleanup post_cleanup pre_module post_module "
        "pre_permissions post_permissions pre_package post_package pre_testcases post_testcases post_easyblock "
        "post_build_and_install_loop end";
    CHECK(noted(site) == expected);

    site.write("calls.txt", "");
    site.succeed(with_hooks_py({"install", greeter(site, "untested")}));
    CHECK(noted(site) == replace_all(expected, " pre_testcases post_testcases", ""));
}

TEST_CASE("parse_hook edits dependencies before they are resolved, and each edit has its function") {
    const Site site;
    greeter(site, "tool");
    const std::string recipe = greeter(site, "hello", "dependencies = ['tool/1.0']\n");
    write_hooks_py(site, R"(
def demote(ec):
    ec_dict = ec.asdict()
    assert ec_dict['dependencies'] == [('tool', '1.0')]
    ec_dict['builddependencies'].append(ec_dict['dependencies'].pop())
def parse_hook(ec, *args, **kwargs):
    if ec.name == 'hello' and LooseVersion(ec.version) >= '1':
        demote(ec)
        ec.update('configopts', '--with-slurm')
        ec.mark = ('from', 'parse')
def pre_build_hook(self):
    if self.name == 'hello': note(self.cfg.mark[1])
)");
    const Value plan = site.explain(recipe, {"--hooks", "hooks.py"});
    CHECK(decision_on(plan, "hook demote")["value"] ==
          "remove tool/1.0 from dependencies; add tool/1.0 to builddependencies");
    CHECK(decision_on(plan, "hook parse_hook")["value"] == "append '--with-slurm' to configopts");
    CHECK_THAT(commands_in(plan, "configure"), has("--with-slurm"));

    site.succeed(with_hooks_py({"install", recipe, "--robot", "--report", "report.json"}));
    CHECK(noted(site) == "parse");
    CHECK_THAT(read_file(site.module_file("hello/1.0")), !has("tool/1.0"));
    CHECK_THAT(read_file(site.installed("hello/1.0/.blocksmith/record.json")), has("hook demote"));
    CHECK_THAT(read_file(site.path("report.json")), has("hook demote"));
}

TEST_CASE("step hooks edit parameters, variables, jobs and the module, in the build's environment") {
    const Site site;
    write_hooks_py(site, R"(
def post_ready_hook(self):
    self.cfg.parallel = max(1, self.cfg.parallel // 2)
def pre_configure_hook(self):
    os.environ['MARK'] = os.environ['CC'] + '-marked'
    self.cfg.update('prebuildopts', 'echo $MARK %(parallel)s > %(builddir)s/mark && ')
def post_install_hook(self):
    run_shell_cmd('cp %s/mark %s && test -f main.c' % (self.builddir, self.installdir))
def pre_module_hook(self):
    with self.cfg.disable_templating():
        self.cfg['modextravars']['LATE'] = '%(version)s'
def module_write_hook(self, path, text):
    return text + 'setenv("WRITTEN", "%s")\n' % os.path.basename(path)
def post_module_hook(self):
    shutil.copy(self.mod_filepath, self.installdir + '/module.lua')
)");
    site.succeed(with_hooks_py({"install", greeter(site), "--parallel=4"}));
    CHECK(read_file(site.installed("hello/1.0/mark")) == "gcc-marked 2\n");
    CHECK(site.shell("module load hello && echo $LATE $WRITTEN").output == "1.0 1.0.lua\n");
    CHECK(read_file(site.installed("hello/1.0/module.lua")) == read_file(site.module_file("hello/1.0")));
    site.succeed({"verify", "hello/1.0"});
}

TEST_CASE("a hook changes a setting for one package alone") {
    const Site site;
    const Strings recipes{greeter(site, "plain"), greeter(site, "linked")};
    write_hooks_py(site, R"(
def pre_prepare_hook(self):
    if self.name == 'linked': update_build_option('minimal_build_env', 'CC:cc')
def pre_build_hook(self):
    note(self.name + '=' + os.environ['CC'])
)");
    site.succeed(with_hooks_py({"install", recipes[0], recipes[1]}));
    CHECK_THAT(noted(site), has("plain=gcc") && has("linked=cc"));
}

TEST_CASE("a hook before the first step can turn an install into a module alone") {
    const Site site;
    write_hooks_py(site, R"(
def pre_fetch_hook(self):
    self.earlier = update_build_option('module_only', 'True'), update_build_option('force', 'True')
def pre_build_hook(self):
    note('built')
def post_module_hook(self):
    update_build_option('module_only', self.earlier[0]), update_build_option('force', self.earlier[1])
)");
    site.succeed(with_hooks_py({"install", greeter(site)}));
    CHECK(is_file(site.module_file("hello/1.0")));
    CHECK(noted(site).empty());
}

TEST_CASE("the hooks around an extension edit that extension") {
    const Site site;
    const std::string recipe = site.recipe("bundle/1.0", R"(easyblock = "Bundle"
exts_defaultclass = "Binary"
exts_default_options = { nosource = true, install_cmd = "echo plain > %(installdir)s/%(name)s" }
exts_list = [{ name = "one", version = "1" }, { name = "two", version = "2" }]
sanity_check_paths = { files = ["one", "two"], dirs = [] }
)");
    write_hooks_py(site, R"(
def pre_single_extension_hook(ext):
    ext.seen = ext.master.name + '/' + ext.name
    if ext.version == '2': ext.cfg['install_cmd'] = ext.cfg['install_cmd'].replace('plain', 'hooked')
def post_single_extension_hook(ext):
    note(ext.seen)
)");
    site.succeed(with_hooks_py({"install", recipe}));
    CHECK(noted(site) == "bundle/one bundle/two");
    CHECK(read_file(site.installed("bundle/1.0/one")) == "plain\n");
    CHECK(read_file(site.installed("bundle/1.0/two")) == "hooked\n");
}

TEST_CASE("pre_fetch_hook chooses the extensions that are built, recorded and named in the module") {
    const Site site;
    const std::string recipe = site.recipe("bundle/1.0", R"(easyblock = "Bundle"
exts_defaultclass = "Binary"
exts_default_options = { nosource = true, install_cmd = "touch %(installdir)s/%(name)s" }
exts_list = [{ name = "one", version = "1" }, { name = "two", version = "2", easyblock = "NoSuchEasyblock" }]
sanity_check_paths = { files = ["one"], dirs = [] }
)");
    write_hooks_py(site, R"(
def pre_fetch_hook(self):
    with self.cfg.disable_templating():
        self.cfg['exts_list'] = self.cfg['exts_list'][:1] + [('three', '3')]
    self.cfg['maxparallel'] = 3
def pre_extensions_hook(self):
    note([each.name for each in self.ext_instances])
    self.ext_instances[1].cfg['install_cmd'] += '-%(parallel)s'
def post_module_hook(self):
    self.cfg['toolchain'] = {'name': 'GCCcore', 'version': '12.3.0'}
)");
    site.succeed(with_hooks_py({"install", recipe, "--parallel=8"}));
    CHECK(noted(site) == "['one', 'three']");
    CHECK(is_file(site.installed("bundle/1.0/three-3")));
    CHECK(site.shell("module load bundle && echo $EBEXTSLISTBUNDLE").output == "one-1,three-3\n");
    const Value record = parse_json(read_file(site.installed("bundle/1.0/.blocksmith/record.json")));
    CHECK_THAT(to_json(record["extensions"]), has("three") && !has("two"));
    CHECK(record["toolchain"] == "system");
    CHECK(state_of(site, recipe) == "installed");
}

TEST_CASE("a hook reaches a bundle's components, and tells LLVM of software that has no module") {
    const Site site;
    const std::string recipe = site.recipe("bundle/1.0", R"(easyblock = "Bundle"
toolchain = "GCCcore/12.3.0"
components = [{ name = "LLVM", version = "19.1.7", sources = ["llvm.tar.xz"], bootstrap = false }]
)");
    const auto commands_with = [&](const std::string& edit) {
        write_hooks_py(site, R"(
from easybuild.easyblocks.generic.bundle import Bundle
from easybuild.easyblocks.llvm import EB_LLVM
def pre_configure_hook(self):
    assert hasattr(self, 'deps') == isinstance(self, EB_LLVM) and not hasattr(self, 'cuda')
    for cfg, llvm in self.comp_instances if isinstance(self, Bundle) else []:
        os.environ['EBROOTZ3'] = '/compat'
        )" + edit);
        return commands_in(site.explain(recipe, {"--hooks", "hooks.py"}), "configure");
    };
    CHECK_THAT(commands_with("pass"), has("-DLLVM_ENABLE_ZLIB=OFF") && has("-DLLVM_ENABLE_Z3_SOLVER=OFF"));
    CHECK_THAT(commands_with("llvm.deps += ['zlib', 'z3']; cfg.update('configopts', '-DSITE=1')"),
               has("-DLLVM_ENABLE_ZLIB=ON") && has("-DLLVM_Z3_INSTALL_DIR=/compat") && has("-DSITE=1"));
}

TEST_CASE("hooks compare the classes of easyblocks and toolchains, and ask what is filtered") {
    const Site site;
    const std::string recipe =
        site.recipe("solver/1.0", "easyblock = 'CMakeMake'\ntoolchain = 'GCC/12.3.0'\nbuilddependencies = ['CMake/3']");
    write_hooks_py(site, R"(
from easybuild.easyblocks.generic.cmakemake import CMakeMake
from easybuild.easyblocks.generic.configuremake import ConfigureMake
from easybuild.framework.easyconfig.easyconfig import get_easyblock_class
from easybuild.toolchains.gcccore import GCCcore
from easybuild.toolchains.system import SystemToolchain
from easybuild.tools.toolchain.utilities import search_toolchain
def parse_hook(ec):
    assert get_easyblock_class(ec.easyblock, name=ec.name) == CMakeMake and ConfigureMake in CMakeMake.__mro__
    assert issubclass(get_easyblock_class(None, name='GROMACS'), CMakeMake) and not issubclass(ConfigureMake, CMakeMake)
    assert get_easyblock_class(None, name='solver', error_on_missing_easyblock=False) is None
    assert search_toolchain('system')[0] == SystemToolchain and search_toolchain('nothing')[0] is None
    assert search_toolchain('foss')[0](version='2023a').mpi_family() == 'OpenMPI'
    assert search_toolchain('GCC')[0].COMPILER_FAMILY == 'GCC' and search_toolchain('GCC')[0] == ec.toolchain.__class__
    assert isinstance(ec.toolchain, GCCcore) and search_toolchain('foss')[0] not in ec.toolchain.__class__.__mro__
    asked = [('CMake', '3'), ('a', '1.0'), ('a', '1.10'), ('a', '2'), ('b', '1'), ('b', '1.1'), ('c', '1')]
    kept = [each for each in asked if not ec.dep_is_filtered(dict(zip(['name', 'version'], each)), ec.parse_filter_deps())]
    ec.update('configopts', ','.join(map('/'.join, kept)))
def pre_configure_hook(self):
    assert type(self) is CMakeMake and not self.cfg.dependencies()
    self.cfg.update('configopts', 'listed=' + self.cfg['builddependencies'][0]['name'])
)");
    CHECK_THAT(
        commands_in(site.explain(recipe, {"--hooks=hooks.py", "--filter-deps=CMake,a=[1.0:2[,b=1"}), "configure"),
        has(" a/2,b/1.1,c/1 ") && has("listed=CMake"));
}

TEST_CASE("a package that goes to EasyBuild gets each hook once") {
    Site site;
    // A stand-in for EasyBuild, which calls the hooks in its order and puts what they make into the install.
    site.write("eb", R"(#!/usr/bin/env python3
import os, runpy, sys, types
options = dict(word.split('=', 1) for word in sys.argv[2:] if '=' in word)
hooks, ec = runpy.run_path(options['--hooks']), {'SYSTEM': None}
exec(open(sys.argv[1]).read(), ec)
for name in 'start parse pre_build_and_install_loop pre_build post_build_and_install_loop end'.split():
    arguments = {'start': [], 'end': [], 'parse': [ec], 'pre_build': [types.SimpleNamespace(cfg=ec)]}.get(name, [[]])
    hooks.get(name + '_hook', lambda *arguments: None)(*arguments)
for path in options['--installpath-software'] + '/odd/1/file', options['--installpath-modules'] + '/all/odd/1.lua':
    os.makedirs(os.path.dirname(path), exist_ok=True)
    open(path, 'w').write('-- ' + ' '.join([ec['configopts'], os.environ['LOADS'], os.environ['STARTS']]))
)");
    site.write("odd-1.eb",
               "name = 'odd'\nversion = '1'\nhomepage = 'https://example.org'\ndescription = 'A test'\n"
               "toolchain = SYSTEM\nconfigopts = 'recipe'\n");
    site.write("rules.toml", "[[rule]]\nid = 'r'\nwhy = 'We need it'\nthen.append.configopts = 'rule'");
    site.write("hooks.py", R"(
import os
CALLS = []
os.environ['LOADS'] = os.getenv('LOADS', '') + 'load'
def start_hook():
    CALLS.append('start')
    os.environ['STARTS'] = os.getenv('STARTS', '') + 'start'
def parse_hook(ec):
    CALLS.append('parse')
    ec['configopts'] += ' parse-after-' + CALLS[0]
def pre_build_and_install_loop_hook(all): CALLS.append('loop')
def pre_build_hook(self):
    CALLS.append('build')
    self.cfg['configopts'] += ' build'
def end_hook(): open(os.path.dirname(__file__) + '/calls.txt', 'a').write(' '.join(CALLS))
)");
    site.succeed({"install", "odd-1.eb", "--fallback-to-easybuild", "--easybuild-command=" + site.path("eb"),
                  "--hooks=rules.toml,hooks.py"});
    CHECK(read_file(site.installed("odd/1/file")) == "-- recipe rule parse-after-start build load start");
    CHECK(noted(site) == "start parse loop build");
}

TEST_CASE("the hooks around a command see it and may replace it") {
    const Site site;
    write_hooks_py(site, R"(
def pre_run_shell_cmd_hook(cmd, work_dir=None, **kwargs):
    if 'make install' in cmd: return cmd + ' && echo replaced'
def post_run_shell_cmd_hook(cmd, exit_code=None, output=None, **kwargs):
    if 'make install' in cmd: note('%s %s' % (exit_code, output.split()[-1]))
)");
    site.succeed(with_hooks_py({"install", greeter(site)}));
    CHECK(noted(site) == "0 replaced");
}

TEST_CASE("what a hooks file remembers reaches its builds, and comes back from them") {
    const Site site;
    const Strings recipes{greeter(site, "one"), greeter(site, "two")};
    write_hooks_py(site, R"(
BUILT, WORD = [], None
def start_hook():
    global WORD
    WORD = 'built'
    os.environ['FROM_START'] = 'yes'
def pre_build_hook(self):
    self.cfg.update('prebuildopts', 'test $FROM_START = yes && ')
def post_install_hook(self):
    BUILT.append(WORD + '-' + self.name)
def end_hook():
    note(' '.join(sorted(BUILT)))
)");
    site.succeed(with_hooks_py({"install", recipes[0], recipes[1]}));
    CHECK(noted(site) == "built-one built-two");
}

TEST_CASE("explain, check, plan and diff change nothing, and say where a hook would act") {
    const Site site;
    const std::string recipe = greeter(site);
    site.write("victim", "kept");
    write_hooks_py(site, R"(
import pathlib
def harm(name):
    note(name)
    open(HERE + '/victim', 'w').write('lost')
    pathlib.Path(HERE, 'victim').unlink()
    run_shell_cmd('touch %s/calls.txt' % HERE)
    run_shell_cmd('chmod 755 %s/victim' % HERE)
    subprocess.call(['rm', HERE + '/victim'])
def start_hook(): harm('start')
def parse_hook(ec): harm('parse')
def post_install_hook(self): harm('install')
def end_hook(): harm('end')
)");
    CHECK_THAT(site.succeed(with_hooks_py({"explain", recipe})).output,
               has("hook harm") && has("write " + site.path("victim")) && has("run touch " + site.path("calls.txt")));
    site.succeed(with_hooks_py({"check", recipe}));
    site.succeed(with_hooks_py({"plan", recipe}));
    site.blocksmith(with_hooks_py({"diff", recipe, "--host", "zen2", "--host", "zen4"}));
    CHECK(read_file(site.path("victim")) == "kept");
    CHECK_FALSE(is_executable(site.path("victim")));
    CHECK_FALSE(path_exists(site.path("calls.txt")));
}

TEST_CASE("hooks see the target host, also as they are loaded") {
    const Site site;
    write_hooks_py(site, R"(
IS_ARM = get_cpu_architecture() == AARCH64
def parse_hook(ec):
    if IS_ARM: ec.update('configopts', '--disable-sse')
def pre_build_hook(self):
    if get_cpu_architecture() == AARCH64: self.cfg.update('buildopts', 'NEON=1')
)");
    CHECK_THAT(
        site.blocksmith(with_hooks_py({"diff", greeter(site), "--host", "zen2", "--host", "neoverse-v1"})).output,
        has("--disable-sse") && has("NEON=1"));
}

TEST_CASE("a name that Blocksmith lacks is an error with its line, even if the hook swallows it") {
    const Site site;
    const std::string recipe = greeter(site);
    for (const Strings& each : std::vector<Strings>{
             {"from easybuild.tools.github import create_gist", "easybuild.tools.github"},
             {"from easybuild.tools.filetools import det_size", "det_size"},
             {"from easybuild.easyblocks.generic.cmakemake import CMakeMkae", "CMakeMkae"},
             {"def pre_confgure_hook(self): pass", "did you mean 'pre_configure_hook'?"},
             {"def parse_hook(ec): build_option('optarhc')", "optarhc"},
             {"def parse_hook(ec): ec['confgopts']", "confgopts"},
             {"def parse_hook(ec): ec['configopts'] = 3", "'configopts' must be"},
             {"def parse_hook(ec): 1 +", "syntax"},
             {"def pre_build_hook(self): hasattr(self, 'module_generator')", "self.module_generator"},
             {"def pre_build_hook(self): self.instaldir", "self.instaldir"},
             {"def pre_build_hook(self): self.skip = True", "self.skip"},
             {"def pre_build_hook(self): self.cfg['dependencies'].append(('a', '1'))", "parse_hook"},
             {"def pre_build_hook(self): self.cfg['exts_list'] = [('a', '1')]", "pre_fetch_hook can change it"},
             {"def pre_build_hook(self): self.ext_instances.append(self)", "components or extensions"},
             {"def pre_build_hook(self): update_build_option('installpath', '/a')",
              "--installpath can no longer be changed"}}) {
        INFO(each[0]);
        write_hooks_py(site, each[0]);
        const Ran ran = site.blocksmith(with_hooks_py({"install", recipe}));
        CHECK(ran.status != 0);
        CHECK_THAT(ran.all(), has("hooks.py:10") && has(each[1]));
        CHECK_FALSE(path_exists(site.module_file("hello/1.0")));
    }
}

TEST_CASE("a hook that raises fails the build, and fail_hook is told") {
    const Site site;
    write_hooks_py(site, R"(
def post_build_hook(self):
    if os.path.exists('hello'): raise EasyBuildError('no %s here', self.name)
def fail_hook(error): note('fail')
def end_hook(): note('end')
)");
    const Ran ran = site.blocksmith(with_hooks_py({"install", greeter(site)}));
    CHECK(ran.status == 1);
    CHECK_THAT(ran.all(), has("hooks.py:12") && has("no hello here"));
    CHECK(noted(site) == "fail");
}

TEST_CASE("an edited hooks file changes only the installs for which it does something else") {
    const Site site;
    const std::string one = greeter(site, "one"), two = greeter(site, "two");
    const auto hooks_for = [&](const std::string& function, const std::string& names) {
        write_hooks_py(site, "def " + function + "(self):\n    if self.name in " + names +
                                 ": self.cfg.update('buildopts', 'V=1')\ndef pre_build_hook(self): " + function +
                                 "(self)");
    };
    hooks_for("verbose", "['one']");
    site.succeed(with_hooks_py({"install", one, two}));
    CHECK(state_of(site, one) == "installed");
    hooks_for("renamed", "['one', 'two']");
    CHECK(state_of(site, one) == "installed");
    CHECK(state_of(site, two) == "changed");
    hooks_for("verbose", "[]");
    CHECK(state_of(site, one) == "changed");
    CHECK(state_of(site, two) == "installed");
}

TEST_CASE("an edit of a file that the hooks import changes an install too") {
    const Site site;
    const std::string recipe = greeter(site);
    write_hooks_py(site, "import sys\nsys.path.append(HERE)\nfrom common import *");
    site.write("common.py", "def pre_build_hook(self): self.cfg.update('buildopts', 'V=1')");
    site.succeed(with_hooks_py({"install", recipe}));
    CHECK(state_of(site, recipe) == "installed");
    site.write("common.py", "def pre_build_hook(self): self.cfg.update('buildopts', 'V=2')");
    CHECK(state_of(site, recipe) == "changed");
}

TEST_CASE("a resumed build keeps the edits of hooks, and does not repeat their acts") {
    const Site site;
    const std::string recipe = greeter(site);
    write_hooks_py(site, R"(
def pre_configure_hook(self):
    note('configure')
    self.word = 'kept'
    self.cfg.update('installopts', '&& touch %(installdir)s/edited')
def post_install_hook(self): note(self.word)
)");
    site.succeed(with_hooks_py({"install", recipe, "--stop=build"}));
    site.succeed(with_hooks_py({"install", recipe, "--resume"}));
    CHECK(noted(site) == "configure kept");
    CHECK(is_file(site.installed("hello/1.0/edited")));
}

TEST_CASE("a site without Python hooks needs no Python") {
    Site site;
    site.environment["EB_PYTHON"] = "/no/python";
    const std::string recipe = greeter(site);
    site.succeed({"install", recipe});
    write_hooks_py(site, "");
    CHECK_THAT(site.blocksmith(with_hooks_py({"plan", recipe})).errors, has("needs Python 3.6") && has("/no/python"));
}

TEST_CASE("what a hook writes, and the secrets that it passes on, are not shown or kept") {
    Site site;
    site.environment["MY_API_TOKEN"] = "sesame12345678";
    const std::string recipe = greeter(site);
    write_hooks_py(site, R"(
def pre_configure_hook(self): self.cfg.update('configopts', '--key=' + os.environ['MY_API_TOKEN'])
def post_build_hook(self): write_file(self.builddir + '/licence', 'licence-' + 'text')
)");
    CHECK_THAT(site.succeed(with_hooks_py({"explain", recipe})).all(),
               has("hook post_build_hook") && !has("sesame") && !has("licence-text"));
    site.succeed(with_hooks_py({"install", recipe, "--report", "report.json"}));
    for (const std::string& file : {site.path("report.json"), site.installed("hello/1.0/.blocksmith/record.json")})
        CHECK_THAT(read_file(file), has("hook post_build_hook") && !has("sesame") && !has("licence-text"));
}

TEST_CASE("a hook's variables reach each build once, without the shell's search paths") {
    Site site;
    site.environment["SAME"] = "1";
    site.environment["LIBRARY_PATH"] = "/of/the/shell";
    const Strings recipes{greeter(site, "one"), greeter(site, "two")};
    write_hooks_py(site, R"(
def parse_hook(ec): os.environ['PARSED'] = 'x' + os.getenv('PARSED', '')
def pre_build_hook(self):
    os.environ['SAME'] = '1'
    os.environ['LIBRARY_PATH'] = '/opt:' + os.getenv('LIBRARY_PATH', '')
    self.cfg.update('prebuildopts', 'echo $PARSED,$SAME,$LIBRARY_PATH >> %s/calls.txt && ' % HERE)
)");
    site.succeed(with_hooks_py({"install", recipes[0], recipes[1]}));
    CHECK(noted(site) == "x,1,/opt: x,1,/opt:");
}

TEST_CASE("the hooks of steps that a partial build leaves out are not called") {
    const Site site;
    const std::string recipe = greeter(site);
    site.succeed({"install", recipe});
    write_hooks_py(site, R"(
def add(step): globals()['post_%s_hook' % step] = lambda self: note(step)
for step in 'fetch ready prepare install extensions postiter postproc sanitycheck cleanup module permissions'.split():
    add(step)
)");
    site.succeed(with_hooks_py({"install", recipe, "--sanity-check-only"}));
    CHECK(noted(site) == "sanitycheck");
    site.succeed(with_hooks_py({"install", recipe, "--module-only"}));
    CHECK_THAT(noted(site), has("prepare postiter sanitycheck module") && !has("fetch") && !has("install") &&
                                !has("extensions") && !has("cleanup") && !has("permissions"));
}

TEST_CASE("a hook finds the build directory, may leave it, and may edit the module late") {
    const Site site;
    write_hooks_py(site, R"(
def post_ready_hook(self): open(self.builddir + '/early', 'w').close()
def post_install_hook(self): os.chdir(self.builddir)
def pre_postproc_hook(self): note(os.path.exists('early'))
def pre_sanitycheck_hook(self): self.cfg['modextravars'] = {'LATE': 'yes'}
)");
    site.succeed(with_hooks_py({"install", greeter(site)}));
    CHECK(noted(site) == "True");
    CHECK(site.shell("module load hello && echo $LATE").output == "yes\n");
}
