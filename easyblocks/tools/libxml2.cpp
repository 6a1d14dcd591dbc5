#include <blocksmith/modules.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

void configure(Step& step) {
    Options options(step, "configopts");
    const Value toolchain = step.toolchain();
    if (toolchain["name"] != "system") {
        options.add(R"(CC="$CC")", "the toolchain's compiler");
        options.add(R"(CXX="$CXX")", "the toolchain's compiler");
    }
    if (toolchain["options"]["pic"].truthy()) options.add("--with-pic", "toolchainopts has pic");
    if (const auto zlib = step.dependency("zlib")) options.set("--with-zlib", zlib->root, "zlib is a dependency");
    if (const auto xz = step.dependency("XZ")) options.set("--with-lzma", xz->root, "XZ is a dependency");
    if (const auto python = step.dependency("Python")) {
        options.set("--with-python", python->root + "/bin/python", "Python is a dependency");
        options.set("--with-python-install-dir", join_path(step.install_dir(), site_packages_of(python->version)),
                    "the bindings stay in this prefix");
    } else {
        options.add("--without-python", "Python is not a dependency");
    }
    if (version_in(step.version(), ">=2.10")) options.add("--enable-static", "since 2.10 it is off by default");
    step.parent({{"configopts", options.text()}});
}

void module(Step& step) {
    step.parent();
    add_header_folder(step, "include/libxml2", "programs include <libxml/parser.h>");
}

void sanity_check(Step& step) {
    for (const char* file : {"lib/libxml2.a", "lib/libxml2.so"}) step.expect_file({file});
    for (const char* folder : {"bin", "include/libxml2/libxml"}) step.expect_directory({folder});
    const auto python = step.dependency("Python");
    if (!python) return;
    for (const char* file : {"libxml2mod.so", "libxml2.py", "drv_libxml2.py"})
        step.expect_file({join_path(site_packages_of(python->version), file)});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("libxml2", "The XML library, with bindings if Python is a dependency")
        .versions(">=2.9.2")
        .extends("ConfigureMake")
        .shell_parameter("runtest", "text|bool", "check", "The target that tests")
        .step("configure", configure)
        .step("module", module)
        .step("sanitycheck", sanity_check);
}
