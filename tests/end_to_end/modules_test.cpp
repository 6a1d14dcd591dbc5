#include "support/site.hpp"
#include "support/skipping.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

constexpr const char* hierarchical = "--module-naming-scheme=HierarchicalMNS";

/// A module with no files: a stand-in for a compiler or a library. `toolchain` is "NAME/VERSION" or "system".
std::string toolchain_bundle(const Site& site, const std::string& module, const std::string& toolchain,
                             const std::string& more = "") {
    const std::string file = site.recipe(module, "easyblock = 'Bundle'\ntoolchain = '" + toolchain + "'\n" + more);
    std::string name = replace_all(toolchain == "system" ? module : module + "/" + toolchain, "/", "-") + ".toml";
    rename_path(site.path(file), site.path(name));
    return name;
}

/// app/1 on gompi/2023a, which is GCC/12 over GCCcore/12, and OpenMPI/4.
std::string write_stack(const Site& site) {
    toolchain_bundle(site, "GCCcore/12", "system", "moduleclass = 'compiler'");
    toolchain_bundle(site, "binutils/2", "GCCcore/12");
    toolchain_bundle(site, "hwloc/2", "GCCcore/12");
    toolchain_bundle(site, "zlib/1", "GCCcore/12");
    toolchain_bundle(site, "GCC/12", "system",
                     "moduleclass = 'compiler'\n"
                     "dependencies = ['GCCcore/12', { name = 'binutils', version = '2', toolchain = 'GCCcore/12' }]");
    toolchain_bundle(site, "OpenMPI/4", "GCC/12", "moduleclass = 'mpi'\ndependencies = ['hwloc/2']");
    toolchain_bundle(site, "gompi/2023a", "system",
                     "dependencies = ['GCC/12', { name = 'OpenMPI', version = '4', toolchain = 'GCC/12' }]");
    return toolchain_bundle(site, "app/1", "gompi/2023a",
                            "dependencies = ['hwloc/2', 'zlib/1']\npostinstallcmds = ['test -d $EBROOTZLIB/']\n"
                            "sanity_check_commands = ['test $EBVERSIONZLIB$EBVERSIONOPENMPI = 14']");
}

std::string wrapper(const Site& site, const std::string& version, const std::string& target) {
    return site.recipe("Java/" + version,
                       "easyblock = 'ModuleRC'\nmoduleclass = 'lang'\ndependencies = ['Java/" + target + "']");
}

std::string version_after(const Site& site, const std::string& loads) {
    return site.shell("module load " + loads + " && printf %s \"$EBVERSIONJAVA\"").all();
}

}  // namespace

TEST_CASE("a hierarchy is built and loaded level by level") {
    const Site site;
    const std::string recipe = write_stack(site), app = "MPI/GCC/12/OpenMPI/4/app/1";
    const std::string planned = site.explain(recipe, {hierarchical})["modulefile"].as_text();
    site.succeed({"install", recipe, "--robot", hierarchical, "--hide-deps=zlib"});

    // What opens the level is loaded already, with all that it brings.
    const std::string text = read_file(site.module_file(app));
    CHECK_THAT(text, has("conflict(\"app\")\n\ndepends_on(\"zlib/.1\")\n\n"));
    CHECK_THAT(planned, has("conflict(\"app\")\n\ndepends_on(\"zlib/1\")\n\n"));
    CHECK(is_file(site.module_file("Compiler/GCCcore/12/zlib/.1")));
    CHECK(list_directory(site.prefix() + "/modules") == Strings{"all"});
    CHECK(is_directory(site.installed("app/1-gompi-2023a")));

    const std::string core = "MODULEPATH=$MODULEPATH/Core\n";
    CHECK(site.shell(core + "module load GCC/12 OpenMPI/4 app/1 && echo $LOADEDMODULES").output ==
          "GCCcore/12:binutils/2:GCC/12:hwloc/2:OpenMPI/4:zlib/.1:app/1\n");
    // Where Lmod breaks the line depends on its version.
    CHECK_THAT(join_words(split_words(site.shell(core + "module load GCC/12 app/1").errors)),
               has("cannot be loaded as requested"));
    CHECK_THAT(site.shell(core + "module spider app/1").errors, has("GCC/12  OpenMPI/4"));

    const Value plan = site.succeed({"plan", "--json", recipe, hierarchical, "--hide-deps=zlib"}).json();
    CHECK(plan["modules"].items().back()["module"] == app);
    for (const Value& module : plan["modules"].items()) CHECK(module["state"] == "installed");
    CHECK(site.succeed({"verify", "--json", "app"}).json()["modules"].items().at(0)["status"] == "passed");

    // The new module is the one on trial, although the toolchain puts the old one's level first.
    toolchain_bundle(site, "hwloc/2", "GCCcore/12",
                     "modextravars = { NEW = '1' }\nsanity_check_commands = ['test $NEW = 1']");
    site.succeed({"install", "hwloc-2-GCCcore-12.toml", "--rebuild", hierarchical});

    // Installed modules say what a toolchain is made of when its recipes are gone.
    REQUIRE(site.shell("rm G*.toml gompi*.toml OpenMPI*.toml hwloc*.toml binutils*.toml").status == 0);
    const Value later =
        site.explain(toolchain_bundle(site, "tool/1", "gompi/2023a", "dependencies = ['hwloc/2']"), {hierarchical});
    CHECK(later["module"] == "MPI/GCC/12/OpenMPI/4/tool/1");
    CHECK_FALSE(contains(later["modulefile"].as_text(), "depends_on"));
}

TEST_CASE("Intel's compilers and CUDA toolchains have EasyBuild's levels") {
    const Site site;
    const auto plan_of = [&](const std::string& recipe) { return site.explain(recipe, {hierarchical}); };
    const auto opens = [&](const std::string& level) {
        return has("\"MODULEPATH\", \"" + site.prefix() + "/modules/all/" + level + "\"");
    };
    const std::string intel = toolchain_bundle(site, "intel-compilers/2023.1", "system", "moduleclass = 'compiler'");
    CHECK_THAT(plan_of(intel)["modulefile"].as_text(), opens("Compiler/intel/2023.1"));
    CHECK(plan_of(toolchain_bundle(site, "a/1", "intel-compilers/2023.1"))["module"] == "Compiler/intel/2023.1/a/1");

    toolchain_bundle(site, "GCC/10", "system", "moduleclass = 'compiler'");
    CHECK_THAT(plan_of(toolchain_bundle(site, "CUDA/11", "GCC/10"))["modulefile"].as_text(),
               opens("Compiler/GCC-CUDA/10-11"));
    toolchain_bundle(site, "gcccuda/2020b", "system",
                     "dependencies = ['GCC/10', { name = 'CUDA', version = '11', toolchain = 'GCC/10' }]");
    const Value mpi = plan_of(toolchain_bundle(site, "OpenMPI/4", "gcccuda/2020b", "moduleclass = 'mpi'"));
    CHECK(mpi["module"] == "Compiler/GCC-CUDA/10-11/OpenMPI/4");
    CHECK_THAT(mpi["modulefile"].as_text(), opens("MPI/GCC-CUDA/10-11/OpenMPI/4"));

    CHECK(contains(findings_in(plan_of(toolchain_bundle(site, "MPICH/4", "system", "moduleclass = 'mpi'"))),
                   "error no-level"));
    toolchain_bundle(site, "GCC/9", "system");
    CHECK(contains(findings_in(plan_of(toolchain_bundle(site, "a/1", "GCC/9"))), "warning closed-level"));
    CHECK_THAT(site.blocksmith({"plan", intel, "--module-naming-scheme=SiteMNS"}).errors,
               has("there is no module naming scheme 'SiteMNS'"));
}

TEST_CASE("ModuleRC gives a module another version name and keeps the other entries") {
    const Site site;
    const std::string rc_file = site.prefix() + "/modules/all/Java/.modulerc.lua";
    const std::string by_hand = "-- ours\nhide_version(\"Java/7\")\n";
    write_file(rc_file, by_hand);
    for (const char* module : {"Java/11.0.2", "Java/11.0.9", "Java/17.0.1"}) toolchain_bundle(site, module, "system");
    site.succeed({"install", "Java-11.0.2.toml", "Java-11.0.9.toml", "Java-17.0.1.toml"});
    const Ran both = site.shell(site.command_line({"install", wrapper(site, "11", "11.0.2")}) + " &\n" +
                                site.command_line({"install", wrapper(site, "17", "17.0.1")}) + " && wait $!");
    INFO(both.all());
    REQUIRE(both.status == 0);
    CHECK(version_after(site, "Java/11") == "11.0.2");
    CHECK(version_after(site, "Java/17") == "17.0.1");
    CHECK_FALSE(path_exists(site.module_file("Java/11")));
    CHECK(real_path(site.prefix() + "/modules/lang/Java/.modulerc.lua") == real_path(rc_file));

    site.succeed({"install", toolchain_bundle(site, "ant/1", "system", "dependencies = ['Java/11']")});
    site.succeed({"install", wrapper(site, "11", "11.0.9"), "--rebuild"});
    CHECK(version_after(site, "ant/1") == "11.0.9");
    site.succeed({"verify", "Java/11"});
    site.succeed({"uninstall", "Java/17"});
    CHECK(read_file(rc_file) == by_hand + "module_version(\"Java/11.0.9\", \"11\")\n");

    const Ran wrong = site.blocksmith({"install", wrapper(site, "8", "17.0.1")});
    CHECK(wrong.status == 2);
    CHECK_THAT(wrong.errors, has("the version 17.0.1 does not start with 8"));
}

TEST_CASE("an alias works in a hierarchy and may stand for another alias") {
    const Site site;
    toolchain_bundle(site, "Java/11.0.2", "system");
    wrapper(site, "11.0", "11.0.2");
    wrapper(site, "11", "11.0");
    const std::string ant = toolchain_bundle(site, "ant/1", "system", "dependencies = ['Java/11']");
    site.succeed({"install", ant, "--robot", hierarchical});
    CHECK(site.shell("MODULEPATH=$MODULEPATH/Core; module load ant && echo $EBVERSIONJAVA").all() == "11.0.2\n");
    CHECK_THAT(site.succeed({"plan", ant, hierarchical}).errors, has("0 of 4 missing"));
}

TEST_CASE("only a named recipe becomes the default version") {
    const Site site;
    site.succeed({"install", toolchain_bundle(site, "Java/21", "system"), toolchain_bundle(site, "Java/11", "system")});
    toolchain_bundle(site, "Java/8", "system");
    site.succeed({"install", toolchain_bundle(site, "ant/1", "system", "dependencies = ['Java/8']"), "-r",
                  "--set-default-module"});
    CHECK(version_after(site, "Java") == "21");
    site.succeed({"install", "Java-11.toml", "--module-only", "--rebuild", "--set-default-module"});
    CHECK(version_after(site, "Java") == "11");
}

TEST_CASE("a module's class and shell aliases and its conflict follow the recipe") {
    const Site site;
    const std::string recipe =
        toolchain_bundle(site, "Java/8", "system", "moduleclass = 'ours'\nmodaliases = { j = 'java -Xmx1g' }");
    CHECK_THAT(site.blocksmith({"install", recipe}).errors, has("'ours' is not a module class"));
    site.succeed({"install", recipe, toolchain_bundle(site, "Java/9", "system", "moduleloadnoconflict = true"),
                  "--moduleclasses=ours"});
    CHECK(is_symlink(site.prefix() + "/modules/ours/Java/8.lua"));
    CHECK(site.shell("module load Java/8 && alias j").output == "alias j='java -Xmx1g'\n");
    CHECK_THAT(read_file(site.module_file("Java/8")), has("conflict(\"Java\")"));
    CHECK_FALSE(contains(read_file(site.module_file("Java/9")), "conflict("));
}

TEST_CASE("a refreshed cache shows the new module") {
    const Site site;
    site.write("lmodrc.lua",
               "scDescriptT = { { dir = '" + site.path("cache") + "', timestamp = '" + site.path("stamp") + "' } }");
    site.write("stamp", "");
    const auto available = [&] {
        return site.shell("unset LMOD_IGNORE_CACHE; export LMOD_RC=$PWD/lmodrc.lua; module -t spider").errors;
    };
    const auto install = [&](const std::string& module, bool refreshes) {
        site.succeed({"install", toolchain_bundle(site, module, "system"), "--module-cache-dir=cache",
                      refreshes ? "--update-modules-tool-cache" : "--disable-update-modules-tool-cache"});
    };
    install("a/1", true);
    install("b/1", false);
    CHECK_THAT(available(), has("a/1"));
    CHECK_FALSE(contains(available(), "b/1"));
    site.write("home/.lmod.d/.cache/spiderT.x86_64_Linux.lua", "-- stale");
    install("c/1", true);
    CHECK_FALSE(path_exists(site.path("home/.lmod.d/.cache/spiderT.x86_64_Linux.lua")));
    CHECK_THAT(available(), has("b/1"));
    CHECK_THAT(available(), has("c/1"));
}

TEST_CASE("Blocksmith's own module works after a move and through a link") {
    if (!path_exists(build_path("cmake_install.cmake"))) return skip("this needs the build directory, not a tarball");
    const Site site;
    const Ran ran =
        site.shell("cmake --install " + shell_quote(build_path("")) +
                   " --component modulefile --prefix old >&2 &&"
                   "mkdir old/bin && touch old/bin/blocksmith && chmod +x old/bin/blocksmith && mv old new &&"
                   "mkdir -p tree/blocksmith && ln -s $PWD/new/share/modulefiles/blocksmith/*.lua tree/blocksmith &&"
                   "for tree in new/share/modulefiles tree; do"
                   " (module use $PWD/$tree; module load blocksmith; command -v blocksmith); done");
    INFO(ran.errors);
    const std::string program = site.path("new/bin/blocksmith") + "\n";
    CHECK(ran.output == program + program);
}
