#include "support/site.hpp"
#include "support/skipping.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

std::string bundle_running(const std::string& command) {
    return "easyblock = 'Bundle'\npostinstallcmds = ['''cd %(installdir)s && " + command + "''']\n";
}

}  // namespace

TEST_CASE("a sysroot reaches templates and pkg-config and shebangs") {
    const Site site;
    site.write("root/usr/lib64/pkgconfig/z.pc", "");
    site.write("root/usr/bin/env", "#!/bin/sh\n");
    const std::string recipe = site.recipe(
        "a/1",
        bundle_running("echo %(sysroot)s $PKG_CONFIG_PATH %(software_commit)s > seen && echo '#!/bin/bash' > s") +
            "fix_bash_shebang_for = 's'");
    site.succeed({"install", recipe, "--sysroot=root", "--software-commit=abc"});
    const std::string root = site.path("root");
    CHECK(read_file(site.installed("a/1/seen")) == root + " " + root + "/usr/lib64/pkgconfig abc\n");
    CHECK(read_file(site.installed("a/1/s")) == "#!" + root + "/usr/bin/env bash\n");
    const Ran missing = site.blocksmith({"plan", recipe, "--sysroot=nowhere"});
    CHECK(missing.status == 2);
    CHECK_THAT(missing.errors, has("there is no directory " + site.path("nowhere")));

    const std::string cmake = site.recipe("c/1", site.archive("c-1", {{"f", ""}}) + "easyblock = 'CMakeMake'");
    CHECK_THAT(commands_in(site.explain(cmake, {"--sysroot=root"}), "configure"), has("-DCMAKE_SYSROOT=" + root));
    const std::string perl = site.recipe("Perl/5.36.0", site.archive("perl-5.36.0", {{"f", ""}}));
    CHECK_THAT(commands_in(site.explain(perl, {"--sysroot=root"}), "configure"),
               has("-Dsysroot=" + root + " -Dlocincpth=" + root + "/usr/include"));
}

TEST_CASE("GCC and CMake and Python are edited to look in the sysroot") {
    const Site site;
    const std::string root = site.path("root");
    site.write("root/usr/lib64/libc.so", "/* GNU ld script */\nGROUP ( " + root + "/lib64/libc.so.6 )\n");
    // Stand-ins for the sources, with the kinds of line that the real ones have.
    const auto after = [&](const std::string& module, const char* step, const Dict& files, const std::string& show) {
        const std::string stem = replace_all(module, "/", "-");
        site.succeed({"install", site.recipe(module, site.archive(stem, files)), "--sysroot=root", "--stop", step});
        return replace_all(site.shell("cd prefix/build/" + module + "/*/" + stem + " && " + show).all(), root, "ROOT");
    };
    CHECK(after("GCC/13.2.0", "configure",
                {{"config.guess", "#!/bin/sh\necho x86_64-pc-linux-gnu\n"},
                 {"configure", "#!/bin/sh\necho \"$@\" | grep -o -e '--with-sysroot=[^ ]*' > ../options\n"},
                 {"gcc/gcc.cc", "#define SYSROOT_SPEC \"--sysroot=%R\"\n"},
                 {"gcc/config/i386/linux64.h", "#define GLIBC_DYNAMIC_LINKER64 \"/lib64/ld.so\"\n"},
                 {"gcc/config/mips/linux.h", "#define GLIBC_DYNAMIC_LINKER32 \\\n \"%{a:/lib/a.so;:/lib/b.so}\"\n"},
                 {"gcc/config/rs6000/linux64.h", "#define DYNAMIC_LINKER_PREFIX \"\"\n"}},
                "cat options gcc/gcc.cc gcc/config/*/*.h") ==
          "--with-sysroot=ROOT\n#define SYSROOT_SPEC \"\"\n#define GLIBC_DYNAMIC_LINKER64 \"ROOT/lib64/ld.so\"\n"
          "#define GLIBC_DYNAMIC_LINKER32 \\\n \"%{a:ROOT/lib/a.so;:ROOT/lib/b.so}\"\n"
          "#define DYNAMIC_LINKER_PREFIX \"ROOT\"\n");
    CHECK(after("CMake/3.26.3", "patch",
                {{"configure", ""},
                 {"Modules/Platform/UnixPaths.cmake", "  /usr/local /usr /\nlist(APPEND CMAKE_SYSTEM_LIBRARY_PATH\n"}},
                "cat Modules/*/*") ==
          "  ROOT/usr/local ROOT/usr ROOT/\n"
          "list(APPEND CMAKE_SYSTEM_LIBRARY_PATH ROOT/usr/lib64 ROOT/usr/lib ROOT/lib64 ROOT/lib\n");
    CHECK(after("Python/3.11.3", "patch",
                {{"configure", ""},
                 {"setup.py", "dirs = ['/lib64', '/usr/lib', prefix + '/lib/x', '/opt/usr/include']\n"},
                 {"Lib/ctypes/util.py", "Popen(['/sbin/ldconfig', '-p'],\n"}},
                "cat setup.py Lib/*/*") ==
          "dirs = ['ROOT/lib64', 'ROOT/usr/lib', prefix + '/lib/x', '/opt/usr/include']\n"
          "Popen(['ROOT/sbin/ldconfig', '-p'],\n");
}

TEST_CASE("a software commit turns the robot off") {
    const Site site;
    site.recipe("a/1", "easyblock = 'Bundle'");
    const std::string b = site.recipe("b/1", "easyblock = 'Bundle'\ndependencies = ['a/1']");
    const Ran ran = site.blocksmith({"install", b, "-r", "--software-commit=abc"});
    CHECK(ran.status == 2);
    CHECK_THAT(ran.errors, has("it is off, since software-commit is set") && has("1 dependency is not installed"));
}

TEST_CASE("extra modules are loaded for the build alone") {
    const Site site;
    site.write("prefix/modules/all/tool/1.lua", "setenv('TOOL', 'there')\n");
    site.succeed({"install", site.recipe("a/1", bundle_running("echo $TOOL > seen")), "--extra-modules=tool/1"});
    CHECK(read_file(site.installed("a/1/seen")) == "there\n");
    CHECK(site.shell("module load a/1 && echo $LOADEDMODULES").all() == "a/1\n");
}

TEST_CASE("a site's header and footer and search paths are in its modules") {
    const Site site;
    site.write("header.lua", "local greeting = 'hello'");
    site.write("footer.lua", "setenv('SAID', greeting) setenv('LAST', 'site')");
    site.write("prefix/modules/all/Python/3.11.lua", "whatis('A stand-in')\n");
    const std::string recipe =
        site.recipe("a/1", bundle_running("mkdir -p include lib/python3.11/site-packages && touch include/a.h") +
                               "modluafooter = 'setenv(\"LAST\", \"recipe\")'\ndependencies = ['Python/3.11']");
    site.succeed({"install", recipe, "--modules-header=header.lua", "--modules-footer=footer.lua",
                  "--module-search-path-headers=include_paths", "--prefer-python-search-path=EBPYTHONPREFIXES"});
    const std::string root = site.installed("a/1");
    CHECK(site.shell("module load a/1; echo $SAID $LAST ${CPATH-no} $CPLUS_INCLUDE_PATH ${PYTHONPATH-no} "
                     "$EBPYTHONPREFIXES")
              .all() == "hello recipe no " + root + "/include no " + root + "\n");
    CHECK_THAT(site.blocksmith({"plan", recipe, "--modules-footer=none.lua"}).errors, has("cannot read"));
}

TEST_CASE("a compiler's module opens the users' own levels") {
    const Site site;
    site.succeed({"install", site.recipe("GCC/10", "easyblock = 'Bundle'\nmoduleclass = 'compiler'"),
                  "--module-naming-scheme=HierarchicalMNS", "--subdir-user-modules=my/modules",
                  "--envvars-user-modules=UNSET,PROJECT,HOME"});
    site.write("project/my/modules/all/Compiler/GCC/10/mine/1.lua", "setenv('MINE', 'yes')\n");
    CHECK(site.shell("export PROJECT=$PWD/project MODULEPATH=$MODULEPATH/Core; module load GCC/10 mine && echo $MINE; "
                     "tr : '\\n' <<<$MODULEPATH | grep -c my/modules")
              .all() == "yes\n1\n");
}

TEST_CASE("an empty suffix of the modules' path lists each module once") {
    const Site site;
    site.succeed(
        {"install", site.recipe("a/1", "easyblock = 'Bundle'\nmoduleclass = 'lib'"), "--suffix-modules-path="});
    CHECK(site.shell("MODULEPATH=$PWD/prefix/modules; module -t avail 2>&1 | grep a/1").all() == "a/1\n");
}

TEST_CASE("the archive of recipes serves as a robot path") {
    const Site site;
    site.write("a.patch", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+new\n");
    const std::string recipe = site.recipe(
        "a/1", site.archive("a-1", {{"f", "old\n"}}) +
                   "easyblock = 'Tarball'\npatches = ['a.patch']\nsanity_check_paths = { files = ['f'], dirs = [] }");
    site.succeed({"install", recipe, "--repositorypath=archive"});
    CHECK(site.shell("diff a-1.toml archive/a/a-1.toml && ls -A archive/a").all() == "a-1.toml\na.patch\n");
    CHECK_FALSE(path_exists(site.prefix() + "/ebfiles_repo"));
    site.shell("rm a-1.toml a.patch; mv a-1.tar.gz archive/a");
    site.succeed({"install", "a-1.toml", "--rebuild", "--robot-paths=archive:prefix/ebfiles_repo"});
    CHECK(read_file(site.installed("a/1/f")) == "new\n");
    CHECK(is_file(site.prefix() + "/ebfiles_repo/a/a-1.toml"));
}

TEST_CASE("ccache serves a second build and keeps its RPATH") {
    const Site site;
    if (site.shell("command -v ccache").status != 0) return skip("there is no ccache");
    const std::string recipe =
        site.recipe("a/1", bundle_running("mkdir bin && echo 'int main(){}' > a.c && $CC -c a.c && $CC a.o -o bin/a"));
    for (int build = 0; build < 2; ++build) site.succeed({"install", recipe, "--rebuild", "--use-ccache=cache"});
    CHECK(site.shell("CCACHE_DIR=cache ccache --print-stats | awk '/_cache_hit/ { n += $2 } END { print n }'").all() ==
          "1\n");
    CHECK_THAT(site.shell("readelf -d prefix/software/a/1/bin/a").output, has("(RPATH)"));
    CHECK(site.shell("EASYBUILD_USE_CCACHE=False " + site.command_line({"config", "use-ccache"})).output ==
          "use-ccache    default\n");
}

TEST_CASE("Fortran modules in a GCCcore install can be refused") {
    const Site site;
    site.succeed({"install", site.recipe("GCCcore/12", "easyblock = 'Bundle'")});
    const auto install = [&](const std::string& rest) {
        site.write("a-1-GCCcore-12.toml",
                   "name = 'a'\nversion = '1'\nhomepage = 'h'\ndescription = 'd'\n"
                   "toolchain = 'GCCcore/12'\n" +
                       bundle_running("touch x.mod go.mod") + rest);
        return site.blocksmith({"install", "a-1-GCCcore-12.toml", "--fail-on-mod-files-gcccore"});
    };
    const Ran refused = install("");
    CHECK(refused.status == 1);
    CHECK_THAT(refused.errors, has("/x.mod") && !has("/go.mod"));
    CHECK(install("skip_mod_files_sanity_check = true").status == 0);
}

TEST_CASE("config lists all that is wrong") {
    Site site;
    site.write("site.cfg", "[config]\numask = 9\nno sign\nrpath = perhaps\nmodule-syntax = Tcl\nprefix = %(NO)s\n");
    site.write("site.toml", "paralel = 2\nparallel = 'two'\n");
    site.environment["EASYBUILD_JOB_CORES"] = "many";
    const Ran ran = site.blocksmith({"config", "--configfiles=site.cfg,site.toml,none.toml"});
    CHECK(ran.status == 2);
    CHECK_THAT(ran.errors, has("there are 9 errors") && has("none.toml") && has("EASYBUILD_JOB_CORES"));
    for (const char* place : {"cfg:2:", "cfg:3:", "cfg:4:", "cfg:5:", "cfg:6:", "toml:1:", "toml:2:"})
        CHECK_THAT(ran.errors, has(place));
}

TEST_CASE("a stack's plan lists all that is wrong") {
    const Site site;
    site.recipe("a/1", "easyblock = 'Bundle'\ndependencies = ['absent/1', 'broken/1']");
    site.write("broken-1.toml", "name = \n");
    site.write("unread-1.toml", "version = \n");
    site.write("stack.yml",
               "easyconfigs:\n  - a-1.toml:\n      options:\n        paralel: 2\n        umask: '022'\n"
               "  - nowhere-1.eb\n  - unread-1.toml\n  - []\n");
    const Ran ran = site.blocksmith({"plan", "stack.yml"});
    CHECK(ran.status == 2);
    CHECK_THAT(ran.errors, has("there are 7 errors"));
    for (const char* part : {"yml:4:", "yml:5:", "yml:6:", "yml:8:", "unread-1.toml:1", "broken-1.toml:1", "absent/1"})
        CHECK_THAT(ran.errors, has(part));
}
