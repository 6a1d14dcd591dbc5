#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value mesa(const std::string& version, const std::string& options, const std::string& host = "zen2") {
    return plan_of("name = 'Mesa'\nversion = '" + version + "'\nconfigopts = \"" + options + "\"", host);
}

Value qt(const std::string& rest, const std::string& host = "zen2") {
    return plan_of("name = 'Qt5'\nversion = '5.15.10'\neasyblock = 'EB_Qt'\ntoolchain = 'GCCcore/12.3.0'\n" + rest,
                   host);
}

}  // namespace

TEST_CASE("Mesa renders on the processor, with the drivers of its release") {
    const auto options = [](const Value& plan) { return commands_in(plan, "configure"); };
    CHECK_THAT(options(mesa("23.1.4", "")), has("-Dgallium-drivers=swrast -D"));
    CHECK_THAT(options(mesa("25.1.3", "")), has("-Dgallium-drivers=llvmpipe -D"));
    CHECK_THAT(options(mesa("25.1.3", "-Dllvm=disabled")), has("-Dgallium-drivers=softpipe -D"));
    CHECK_THAT(options(mesa("25.1.3", "-Dgallium-drivers=radeonsi")), !has("llvmpipe"));
    CHECK_THAT(options(mesa("21.1.7", "", "icelake-a100")), has("=swrast,swr -Dswr-arches=avx,avx2,skx -D"));
    CHECK_THAT(options(mesa("21.1.7", "", "neoverse-v1")), has("-Dgallium-drivers=swrast -D"));
}

TEST_CASE("Mesa is checked for what it was asked to build, and yields to a GPU's driver") {
    const auto files = [](const Value& plan) { return fields_in(plan, "expect_file", "any"); };
    CHECK_THAT(files(mesa("23.1.4", "-Dosmesa=true")), has("libOSMesa.so") && has("eglext_angle.h"));
    CHECK_THAT(files(mesa("23.1.4", "-Degl=disabled")), has("dri_interface.h") && !has("OSMesa") && !has("EGL"));
    CHECK_THAT(files(mesa("21.1.7", "-Dswr-arches='knl'")), has("libswrKNL.so") && !has("libswrAVX"));
    CHECK_THAT(mesa("23.1.4", "")["modulefile"].as_text(), has(R"(append_path("__EGL_VENDOR_LIBRARY_DIRS")"));
}

TEST_CASE("libdrm is built with Meson") {
    const Value plan = plan_of("name = 'libdrm'\nversion = '2.4.115'");
    CHECK_THAT(commands_in(plan, "configure"), has("meson setup"));
    CHECK_THAT(fields_in(plan, "expect_file", "any"), has("lib/libdrm.so"));
}

TEST_CASE("Qt's configure gets the toolchain, and asks nothing") {
    const Value plan = qt("");
    CHECK_THAT(
        commands_in(plan, "configure"),
        has("./configure -prefix /p/software/Qt5/5.15.10-GCCcore-12.3.0 -release -opensource -confirm-license") &&
            has("QMAKE_CXX=g++ QMAKE_CXXFLAGS+='-O2 ") && has("-platform linux-g++-64"));
    CHECK(first_command(plan, "build")["env"]["NINJAFLAGS"] == "-j4");
    CHECK_THAT(commands_in(qt("", "neoverse-v1"), "configure"), has("-platform linux-g++") && !has("g++-64"));
    CHECK_THAT(commands_in(qt("configopts = '-commercial -debug -platform own'"), "configure"),
               !has("-opensource") && !has("-confirm-license") && !has("-release") && !has("linux-g++"));
    CHECK_THAT(commands_in(qt("disable_advanced_kernel_features = true"), "configure"), has("-no-feature-getentropy"));
}

TEST_CASE("Qt is checked for the modules that it can build") {
    const auto files = [](const Value& plan) { return fields_in(plan, "expect_file", "any"); };
    CHECK_THAT(files(qt("check_qtwebengine = true")), has("libQt5WebEngineCore.so") && has("xmlpatterns"));
    CHECK_THAT(files(qt("check_qtwebengine = true\nconfigopts = '-skip  qtxmlpatterns'", "power9")),
               has("libQt5Core.so") && !has("WebEngine") && !has("xmlpatterns"));
    CHECK(contains(findings_in(qt("check_qtwebengine = true\nconfigopts = '-skip qtwebengine'")),
                   "error conflicting-parameters"));
}
