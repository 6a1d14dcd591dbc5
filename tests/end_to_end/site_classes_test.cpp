// A site's naming schemes and toolchains in Python. Modules with no files stand in for compilers and libraries.

#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

class PythonSite : public Site {
public:
    /// `toolchain` is "NAME/VERSION" or "system".
    std::string bundle(const std::string& module, const std::string& toolchain, const std::string& more = "") const {
        const std::string file = recipe(module, "easyblock = 'Bundle'\ntoolchain = '" + toolchain + "'\n" + more);
        std::string name = replace_all(toolchain == "system" ? module : module + "/" + toolchain, "/", "-") + ".toml";
        rename_path(path(file), path(name));
        return name;
    }

    /// gompi/1, which is GCC/12.3 and OpenMPI/4.1.
    void write_gompi() const {
        bundle("GCC/12.3", "system", "moduleclass = 'compiler'");
        bundle("hwloc/2", "GCC/12.3", "moduleclass = 'lib'");
        bundle("OpenMPI/4.1", "GCC/12.3", "moduleclass = 'mpi'\nmodaltsoftname = 'ompi'\ndependencies = ['hwloc/2']");
        bundle("gompi/1", "system",
               "dependencies = ['GCC/12.3', { name = 'OpenMPI', version = '4.1', toolchain = 'GCC/12.3' }]");
    }

    /// The class is on line 5.
    void use_scheme(const std::string& base, const std::string& body) {
        write("schemes/ours.py",
              "from easybuild.tools.module_naming_scheme.easybuild_mns import EasyBuildMNS\n"
              "from easybuild.tools.module_naming_scheme.hierarchical_mns import HierarchicalMNS\n"
              "from easybuild.tools.module_naming_scheme.toolchain import det_toolchain_compilers\n\n"
              "class Ours(" +
                  base + "):\n" + body);
        environment["EASYBUILD_INCLUDE_MODULE_NAMING_SCHEMES"] = path("schemes/*.py");
        environment["EASYBUILD_MODULE_NAMING_SCHEME"] = "Ours";
    }

    void add_toolchain(const std::string& file, const std::string& text) {
        write("python/" + file, text);
        environment["EASYBUILD_INCLUDE_TOOLCHAINS"] = path("python/*.py") + "," + path("python/*/*.py");
    }

    /// Standard error, of a command that must fail.
    std::string refusal(const Strings& arguments) const {
        const Ran ran = blocksmith(arguments);
        CHECK(ran.status != 0);
        return ran.all();
    }
};

constexpr const char* with_methods = R"(from easybuild.toolchains.gcc import GccToolchain
from easybuild.toolchains.mpi.mpich import Mpich
class Tuned(GccToolchain, Mpich):
    NAME = 'tuned'
    SUBTOOLCHAIN = GccToolchain.NAME
    def _set_compiler_vars(self):
        pass
)";

}  // namespace

TEST_CASE("a site's hierarchy in Python is built, loaded, verified and removed") {
    PythonSite site;
    site.use_scheme("HierarchicalMNS", R"(
    def det_full_version(self, ec):
        return ec['version'] + ec['versionsuffix']
    def det_module_subdir(self, ec):
        if ec['name'] == 'tuning':
            return 'Settings'
        if ec['moduleclass'] == 'mpi':
            return 'mpis/{name}-{version}'.format(**det_toolchain_compilers(ec)[0])
        return super().det_module_subdir(ec).replace('Core', 'Top').replace('/OpenMPI/4.1', '/OpenMPI4')
    def det_modpath_extensions(self, ec):
        paths = [path.replace('/OpenMPI/4.1', '/OpenMPI4') for path in super().det_modpath_extensions(ec)]
        return paths + (['mpis/GCC-' + ec.version] if ec.name == 'GCC' else [])
    def det_init_modulepaths(self, ec):
        return ['Top']
)");
    site.write_gompi();
    site.bundle("Java/11.2", "system");
    site.recipe("Java/11", "easyblock = 'ModuleRC'\ndependencies = ['Java/11.2']");
    const std::string app =
        site.bundle("app/1", "gompi/1",
                    "dependencies = ['hwloc/2', { name = 'Java', version = '11', toolchain = 'system' }]\n"
                    "sanity_check_commands = ['test $EBVERSIONOPENMPI-$EBVERSIONJAVA = 4.1-11.2']");
    site.succeed({"install", app, site.bundle("tuning/1", "system"), "--robot"});

    CHECK(is_file(site.module_file("mpis/GCC-12.3/ompi/4.1")));
    CHECK(is_directory(site.installed("OpenMPI/4.1-GCC-12.3")));
    CHECK_THAT(read_file(site.module_file("MPI/GCC/12.3/OpenMPI4/app/1")),
               has("conflict(\"app\")\n\ndepends_on(\"Java/11\")\n\n"));
    CHECK(site.shell("MODULEPATH=$MODULEPATH/Top; module load GCC ompi app && echo $LOADEDMODULES").all() ==
          "GCC/12.3:hwloc/2:ompi/4.1:Java/11.2:app/1\n");
    const Value plan = site.succeed({"plan", "--json", app}).json();
    CHECK(plan["modules"].items().size() == 7);
    for (const Value& module : plan["modules"].items()) CHECK(module["state"] == "installed");
    CHECK_THAT(site.succeed({"eb", app, "--dry-run"}).all(), has("OpenMPI4 | app/1"));
    CHECK(site.succeed({"verify", "--json", "*/app/1"}).json()["modules"].items().at(0)["status"] == "passed");
    // No module opens its level.
    site.succeed({"install", "tuning-1.toml", "--sanity-check-only"});

    // What installed modules load is known from their files.
    site.bundle("hwloc/3", "GCC/12.3");
    CHECK_THAT(site.refusal({"install", "--robot", site.bundle("b/1", "gompi/1", "dependencies = ['hwloc/3']")}),
               has("would load two versions of hwloc"));
    CHECK_THAT(site.refusal({"uninstall", "--yes", "Top/Java/11"}), has("needed by MPI/GCC/12.3/OpenMPI4/app/1"));
    site.succeed({"uninstall", "--yes", "--with-dependents", "Top/Java/11"});
    CHECK_FALSE(contains(try_read_file(site.prefix() + "/modules/all/Top/Java/.modulerc.lua").value_or(""), "\"11\""));
}

TEST_CASE("a flat scheme in Python chooses names and links") {
    PythonSite site;
    site.use_scheme("EasyBuildMNS", R"(
    def det_full_module_name(self, ec):
        return super().det_full_module_name(ec).lower()
    def is_short_modname_for(self, short, name):
        return short.startswith(name.lower())
    def det_module_symlink_paths(self, ec):
        return ['apps'] if ec['moduleclass'] == 'bio' else []
)");
    site.bundle("Lib/1", "system", "moduleclass = 'lib'");
    site.succeed(
        {"install", "--robot", site.bundle("App/1", "system", "moduleclass = 'bio'\ndependencies = ['Lib/1']")});
    CHECK(list_directory(site.prefix() + "/modules") == Strings{"all", "apps"});
    CHECK(site.shell("module load app && echo $LOADEDMODULES $EBROOTAPP").all() ==
          "lib/1:app/1 " + site.installed("App/1") + "\n");
    site.succeed({"uninstall", "--yes", "app/1"});
    CHECK_FALSE(is_symlink(site.prefix() + "/modules/apps/app/1.lua"));
}

TEST_CASE("EasyBuild's other schemes need no file") {
    const PythonSite site;
    site.write_gompi();
    const std::string app = site.bundle("app/1", "gompi/1", "moduleclass = 'bio'\ndependencies = ['hwloc/2']");
    const auto names = [&](const std::string& scheme) {
        const Value shown = site.succeed({"show", "--json", app, "--module-naming-scheme=" + scheme}).json();
        return shown["module"].as_text() + " " + shown["dependencies"].texts().at(0);
    };
    CHECK(names("CategorizedModuleNamingScheme") == "bio/app/1-gompi-1 lib/hwloc/2-GCC-12.3");
    CHECK(names("CategorizedHMNS") == "MPI/GCC/12.3/OpenMPI/4.1/bio/app/1 Compiler/GCC/12.3/lib/hwloc/2");
    CHECK(names("MigrateFromEBToHMNS") == names("HierarchicalMNS"));
}

TEST_CASE("what is wrong with a naming scheme is an error with its place") {
    PythonSite site;
    const std::string app = site.bundle("app/1", "system");
    const auto error_with = [&](const std::string& method, const std::string& result) {
        site.use_scheme("EasyBuildMNS", "    def " + method + "(self, ec):\n        return " + result + "\n");
        return site.refusal({"install", app});
    };
    CHECK_THAT(error_with("det_full_module_name", "ec.dump()"),
               has("ours.py:7: error: the naming scheme Ours fails for app/1: Blocksmith lacks EasyBuild's ec.dump"));
    CHECK_THAT(error_with("det_modpath_extensions", "self.absent"), has("ours.py:7: error") && has("Ours.absent"));
    CHECK_THAT(error_with("det_full_module_name", "'app/../../1'"), has("could lead out of the prefix"));
    CHECK_THAT(error_with("det_modpath_extensions", "['/etc']"), has("\"/etc\" cannot be"));
    CHECK_THAT(error_with("det_short_module_name", "'app/2'"), has("must be the end of the full name 'app/1'"));
    CHECK_THAT(error_with("det_module_symlink_paths", "'all'"), has("must return a list of texts"));
    CHECK_THAT(site.refusal({"plan", app, "--module-naming-scheme=Our"}), has("did you mean 'Ours'?"));
    site.write("schemes/ours.py", "\nfrom easybuild.tools.module_naming_scheme.utilities import absent\n");
    CHECK_THAT(site.refusal({"plan", app}), has("ours.py:2: error") && has("absent"));
    CHECK_FALSE(path_exists(site.prefix() + "/modules"));
}

TEST_CASE("a toolchain in Python that only declares its parts is used") {
    PythonSite site;
    site.add_toolchain("linalg/aocl.py", R"(from easybuild.tools.toolchain.linalg import LinAlg
class Aocl(LinAlg):
    BLAS_MODULE_NAME = LAPACK_MODULE_NAME = ['AOCL']
    BLAS_LIB = ['blis']
    LAPACK_LIB = ['flame']
)");
    site.add_toolchain("gaocl.py", R"(from easybuild.toolchains.gompi import Gompi
from easybuild.toolchains.fft.fftw import Fftw
from easybuild.toolchains.linalg.aocl import Aocl
class Gaocl(Gompi, Aocl, Fftw):
    NAME = 'gaocl'
    SUBTOOLCHAIN = Gompi.NAME
    MPI_COMPILER_MPIF77 = 'mpif77'
)");
    site.add_toolchain("tuned.py", with_methods);  // which no recipe uses
    site.write_gompi();
    site.bundle("gaocl/1", "system",
                "dependencies = ['GCC/12.3', { name = 'OpenMPI', version = '4.1', toolchain = 'GCC/12.3' }]");
    const std::string app = site.bundle("app/1", "gaocl/1",
                                        "dependencies = ['hwloc/2']\npostinstallcmds = ['echo $MPICC $MPIF77 "
                                        "$LIBLAPACK $LIBFFT > %(installdir)s/flags']");
    site.succeed({"install", app, "--robot"});
    CHECK(read_file(site.installed("app/1-gaocl-1/flags")) == "mpicc mpif77 -lflame -lblis -lgfortran -lfftw3\n");
    CHECK_THAT(read_file(site.module_file("app/1-gaocl-1")), has("hwloc/2-GCC-12.3"));
}

TEST_CASE("a toolchain in Python that does more must be written in TOML") {
    PythonSite site;
    site.add_toolchain("tuned.py", with_methods);
    site.add_toolchain("tunedfft.py", R"(from easybuild.toolchains.tuned import Tuned
from easybuild.toolchains.fft.fftw import Fftw
class TunedFft(Tuned, Fftw):
    NAME = 'tunedfft'
)");
    site.add_toolchain("odd.py",
                       "from easybuild.toolchains.gcc import GccToolchain\nclass Odd(GccToolchain):\n"
                       "    NAME = 'odd'\n    COMPILER_UNIQUE_OPTS = {}\n");
    site.add_toolchain("lost.py", "\nfrom easybuild.toolchains.absent import It\nclass Lost(It):\n    NAME = 'lost'\n");
    site.add_toolchain("mpi/openmpi.py", "class OpenMPI:\n    def prepare(self): pass\n");
    site.add_toolchain("cpegnu.py", "import absent\nclass CpeGNU:\n    NAME = 'cpeGNU'\n    def prepare(self): pass\n");
    const auto app = [&](const std::string& toolchain) {
        site.bundle(toolchain + "/1", "system");
        return site.bundle("app/1", toolchain + "/1");
    };
    const std::string draft = R"(tuned = { subtoolchains = ["GCC"], parts = ["gcc", "mpich"] })";
    CHECK_THAT(site.refusal({"install", "--robot", app("tuned")}),
               has("tuned.py:6: error: the toolchain tuned must be written in TOML") && has(draft));
    CHECK_THAT(site.refusal({"plan", app("tunedfft")}), has("tuned.py:6: error: the toolchain tunedfft must"));
    CHECK_THAT(site.refusal({"plan", app("odd")}), has("odd.py:4: error") && has("Odd.COMPILER_UNIQUE_OPTS"));
    CHECK_THAT(site.refusal({"plan", app("lost")}), has("lost.py:2: error") && has("easybuild.toolchains.absent"));
    CHECK_THAT(site.refusal({"plan", app("gompi")}), has("openmpi.py:2: error") && has("replaces the part 'openmpi'"));
    CHECK(contains(findings_in(site.explain(app("cpeGNU"))), "note python-toolchain"));

    site.write("toml/site.toml", draft);
    site.write("toml/parts/site.toml", "openmpi.extends = 'openmpi'");
    site.succeed({"plan", app("tuned"), app("gompi"), "--toolchain-paths=toml"});
    CHECK_THAT(site.succeed({"explain", app("tunedfft"), "--toolchain-paths=toml"}).output,
               has("MPICH_CC=gcc") && has("LIBFFT=-lfftw3"));
}
