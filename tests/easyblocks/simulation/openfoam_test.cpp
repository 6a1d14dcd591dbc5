#include "easyblocks/plan_with.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("OpenFOAM's two lines of releases differ in their files and checks") {
    const auto plan = [](const std::string& version, const std::string& rest = "", const std::string& host = "zen2") {
        return plan_with("OpenFOAM/" + version, "foss/2023a", "buildininstalldir = true\n" + rest, host);
    };
    const Value com = plan("v2406", "toolchainopts = { i8 = true }", "neoverse-v1"), org = plan("12");
    CHECK_THAT(commands_in(com, "build"), has("wclean -platform") && has("Allwmake-plugins -log"));
    CHECK_THAT(fields_in(com, "expect_file", "any"),
               has("OpenFOAM-v2406/platforms/linuxARM64GccDPInt64Opt/lib/eb-mpi/libPstream.so") && has("/sonicFoam"));
    CHECK_THAT(commands_in(com, "sanitycheck"), !has("motorBike"));
    CHECK_THAT(fields_in(org, "expect_file", "any"), has("lib/mpi/libPstream.so") && !has("modifyMesh"));
    CHECK_THAT(commands_in(org, "sanitycheck"), has("incompressibleFluid/motorBike"));
    CHECK_THAT(commands_in(plan("12", "sanity_check_motorbike = false"), "sanitycheck"), !has("motorBike"));
    CHECK(has_error(plan_with("OpenFOAM/12", "foss/2023a"), "missing-parameter"));
}

TEST_CASE("a stand-in for OpenFOAM is patched and built in its prefix, and takes its settings from the module") {
    const Site site;
    const std::string source = site.archive(
        "OpenFOAM-12-version-12",
        {{"etc/bashrc", "export WM_PROJECT_VERSION=dev\nexport WM_LABEL_SIZE=64\nwcleanPlatform() { :; }\n"},
         {"etc/cshrc", "setenv WM_LABEL_SIZE 64\n"},
         {"wmake/makefiles/general", "OBJECTS = $(WM_PROJECT_DIR)/build/a.o\nall:\n\t@echo $(LINKLIBSO) $(OBJECTS)\n"},
         {"wmake/rules/General/Gcc/c", "cc := gcc\ncOPT := -O3\n"},
         {"wmake/rules/General/common/c++Opt", "c++OPT := -O3\n"},
         {"wmake/rules/linux64Gcc/c++Opt", "c++OPT = -O3\n"},
         {"Allwmake", "false\n"}});
    site.write("a.patch",
               "--- old/Allwmake\n+++ new/Allwmake\n@@ -1 +1 @@\n-false\n"
               "+mkdir -p platforms/linux64GccDPInt32Opt/lib/mpi; pwd "
               ">platforms/linux64GccDPInt32Opt/lib/mpi/libPstream.so\n");
    site.succeed({"install", "--host=zen2", "--waive=missing-mpi,unknown-compiler", "--skip-sanity-check",
                  site.recipe("OpenFOAM/12", source + "patches = ['a.patch']")});
    const std::string tree = site.installed("OpenFOAM/12/OpenFOAM-12");
    CHECK(read_file(tree + "/platforms/linux64GccDPInt32Opt/lib/libPstream.so") == tree + "\n");
    for (const char* rule : {"linux64Gcc/c++Opt", "General/Gcc/c", "General/common/c++Opt"})
        CHECK_THAT(read_file(tree + "/wmake/rules/" + rule), has("-fuse-ld=bfd") && !has("-O3"));
    CHECK(site.shell("cd " + shell_quote(tree) +
                     "/wmake && make -sf makefiles/general WM_PROJECT_DIR=" + shell_quote(tree))
              .output == "../build/a.o\n");
    CHECK(read_file(tree + "/etc/cshrc") == "if (! $?WM_LABEL_SIZE) setenv WM_LABEL_SIZE 64\n");
    CHECK(site.shell("module load OpenFOAM; source $FOAM_BASH; echo $WM_PROJECT_VERSION $WM_LABEL_SIZE").output ==
          "12 32\n");
}
