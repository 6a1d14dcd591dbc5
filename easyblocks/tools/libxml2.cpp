#include <blocksmith/modules.hpp>
#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

bool reads_xz(Context& context) {
    return version_in(context.version(), "<2.15");
}

void check(Step& step) {
    step.parent();
    if (step.dependency("XZ") && !reads_xz(step))
        step.warning("unused-dependency", "libxml2 reads no XZ files from 2.15 on", "dependencies");
}

void add_bindings(Context& context, const Dependency& python, Options& options) {
    const std::string program = python.root + "/bin/python";
    const std::string directory = join_path(context.install_dir(), site_packages_of(python.version));
    const char *wanted = "Python is a dependency", *place = "the bindings stay in this prefix";
    if (version_in(context.version(), "<2.10")) {
        options.set("--with-python", program, wanted).set("--with-python-install-dir", directory, place);
        return;
    }
    options.add("--with-python", wanted).set("PYTHON", program, "from 2.10 on, --with-python takes no path");
    options.set("am_cv_python_pythondir", directory, place).set("am_cv_python_pyexecdir", directory, place);
}

void configure(Step& step) {
    Options options(step, "configopts");
    const Toolchain& toolchain = step.toolchain();
    if (!toolchain.is_system()) {
        options.add(R"(CC="$CC")", "the toolchain's compiler");
        options.add(R"(CXX="$CXX")", "the toolchain's compiler");
    }
    if (toolchain.options.pic) options.add("--with-pic", "toolchainopts has pic");
    if (const auto zlib = step.dependency("zlib")) options.set("--with-zlib", zlib->root, "zlib is a dependency");
    if (const auto xz = step.dependency("XZ"); xz && reads_xz(step))
        options.set("--with-lzma", xz->root, "XZ is a dependency");
    if (const auto python = step.dependency("Python")) {
        add_bindings(step, *python, options);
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
    for (const char* file : {"libxml2.py", "drv_libxml2.py"})
        step.expect_file({join_path(site_packages_of(python->version), file)});
    step.run("python -s -c 'import libxml2'").because("the name of its compiled part differs between versions");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("libxml2", "The XML library, with bindings if Python is a dependency")
        .versions(">=2.9.2")
        .extends("ConfigureMake")
        .shell_parameter("runtest", "text|bool", "check", "The target that tests")
        .step("check", check)
        .step("configure", configure)
        .step("module", module)
        .step("sanitycheck", sanity_check);
}
