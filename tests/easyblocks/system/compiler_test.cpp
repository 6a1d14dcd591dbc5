#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string gcc_version(const Site& site) {
    return std::string(trim(site.shell("gcc -dumpfullversion").output));
}

}  // namespace

TEST_CASE("an easyconfig builds on the system's GCC wrapped as GCCcore") {
    const Site site;
    const std::string version = gcc_version(site), module = "hello/1.0-GCCcore-" + version;
    site.recipe("GCCcore/" + version, "easyblock = 'SystemCompiler'");
    site.c_package("hello", "1.0");
    site.write("hello.eb",
               "easyblock = 'ConfigureMake'\nname = 'hello'\nversion = '1.0'\nhomepage = 'h'\ndescription = 'd'\n"
               "toolchain = {'name': 'GCCcore', 'version': '" +
                   version +
                   "'}\nsources = [SOURCE_TAR_GZ]\nbuilddependencies = [('binutils', '2.39')]\n"
                   "sanity_check_paths = {'files': ['bin/hello'], 'dirs': []}\n");
    site.succeed({"install", "hello.eb", "--robot=.", "--filter-deps=binutils"});
    CHECK(site.shell("module load " + module + " && hello && echo $EBROOTGCCCORE $EBVERSIONGCCCORE").output ==
          "hello\n/usr " + version + "\n");
    CHECK_THAT(read_file(site.module_file("GCCcore/" + version)), !has("prepend_path"));
}

TEST_CASE("the shipped GCCcore recipe takes the version that gcc has") {
    const Site site;
    site.succeed({"install", "GCCcore-system.toml"});
    CHECK(site.shell("module load GCCcore/system && echo $EBVERSIONGCCCORE").output == gcc_version(site) + "\n");
}

TEST_CASE("a compiler of another version or kind is refused") {
    const Site site;
    const Ran ran = site.blocksmith({"install", site.recipe("GCC/1.2.3", "easyblock = 'SystemCompilerGCC'")});
    CHECK(ran.status == 1);
    CHECK_THAT(ran.all(), has("is version " + gcc_version(site) + ", not 1.2.3"));
    CHECK(findings_in(site.explain(site.recipe("icc/1", "easyblock = 'SystemCompiler'"))) ==
          Strings{"error unknown-compiler"});
}

TEST_CASE("a compiler outside /usr gets onto the search paths") {
    Site site;
    site.write("vendor/bin/gcc", "#!/bin/sh\nexec /usr/bin/gcc \"$@\"\n");
    const std::string path = site.environment["PATH"];
    site.environment["PATH"] = site.path("vendor/bin:") + path;
    site.succeed({"install", site.recipe("GCC/system", "easyblock = 'SystemCompiler'")});
    site.environment["PATH"] = path;
    CHECK(site.shell("module load GCC && command -v gcc").output == real_path(site.path("vendor/bin/gcc")) + "\n");
}

TEST_CASE("a toolchain announces its external modules") {
    const Site site;
    write_file(site.module_file("vendor-mpi/4"), "setenv('MPI_DIR', '/opt/mpi')\n");
    site.write("metadata.cfg", "[vendor-mpi/4]\nname = OpenMPI\nversion = 4.1.5\nprefix = MPI_DIR\n");
    site.write("tools.eb",
               "easyblock = 'Toolchain'\nname = 'tools'\nversion = '1'\nhomepage = 'h'\ndescription = 'd'\n"
               "toolchain = SYSTEM\ndependencies = [('vendor-mpi/4', EXTERNAL_MODULE)]\n"
               "set_env_external_modules = True\n");
    site.succeed({"install", "tools.eb", "--external-modules-metadata=metadata.cfg"});
    CHECK(site.shell("module load tools && echo $EBROOTOPENMPI $EBVERSIONOPENMPI").output == "/opt/mpi 4.1.5\n");
}
