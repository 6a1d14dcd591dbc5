#include <blocksmith/options.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/shell.hpp>

using namespace blocksmith;

namespace {

std::string architecture(Context& context) {
    return context.host().cpu.arch;
}

/// Whether configopts hold these words in a row, as in "-skip qtwebengine".
bool is_configured(Context& context, const std::string& words) {
    return contains(" " + join_words(split_command(context.text("configopts"))) + " ", " " + words + " ");
}

bool is_skipped(Context& context, const std::string& module) {
    return is_configured(context, "-skip " + module) || is_configured(context, "-skip qt" + module);
}

Decision platform(Context& context) {
    if (context.flag("platform")) return {context.text("platform"), "the recipe's platform"};
    const std::string& known = context.toolchain().families.compiler;
    const std::string family = known.empty() ? "GCC" : known;
    if (family == "Intel") return {"linux-icc-64", "the compiler is Intel's"};
    if (family == "LLVM" || family == "ROCm" || family == "ClangGCC") return {"linux-clang", "the compiler is Clang"};
    if (family != "GCC" && family != "SYSTEM") {
        context.error("unknown-compiler", "Qt has no platform for the compiler " + family + "; name one with platform",
                      "toolchain");
    }
    if (architecture(context) == "x86_64" || architecture(context) == "ppc64le")
        return {"linux-g++-64", "the compiler is GCC"};
    return {"linux-g++", "GCC has no -m64 on " + architecture(context)};
}

Decision prefix_option(Context& context) {
    if (context.flag("prefix_opt") || context.flag("configure_without_installdir")) return context.inherited();
    return {"-prefix " + shell_quote(context.install_dir()), "the package installs into its own directory"};
}

void check(Step& step) {
    step.parent();
    if (step.flag("check_qtwebengine") && is_skipped(step, "webengine"))
        step.error("conflicting-parameters", "configopts skips the QtWebEngine to check", "check_qtwebengine");
}

void configure(Step& step) {
    Options options(step, "configopts");
    if (!options.recipe_has("-debug")) options.add("-release", "Qt's own checks are slow");
    if (!options.recipe_has("-commercial")) {
        options.add("-opensource", "configure would ask").add("-confirm-license", "configure would ask");
    }
    // Flags are added to Qt's own, and compilers replace them.
    for (const Entry& row : Dict{{"CC", "QMAKE_CC"},
                                 {"CFLAGS", "QMAKE_CFLAGS+"},
                                 {"CXX", "QMAKE_CXX"},
                                 {"CXXFLAGS", "QMAKE_CXXFLAGS+"},
                                 {"LDFLAGS", "QMAKE_LFLAGS+"}}) {
        if (const std::string value = step.variable(row.key).value; !value.empty())
            options.set(row.value.as_text(), value, "qmake does not read " + row.key);
    }
    if (step.flag("disable_advanced_kernel_features")) {
        for (const char* option : {"-no-feature-renameat2", "-no-feature-getentropy"})
            options.add(option, "with it, QtCore does not load on kernels before 3.17");
    }
    const std::string chosen =
        options.recipe_has("-platform") ? "" : "-platform " + shell_quote(step.decide("platform").as_text());
    step.parent({{"configopts", join_words({options.text(), chosen})}});
    // It compiles qmake.
    step.action("configure").env("MAKEFLAGS", "-j" + std::to_string(step.parallel())).jobs(step.parallel());
}

void build(Step& step) {
    for (const char* folder : {"qtdeclarative/lib", "qtbase/lib"}) {
        step.prepend_variable("LD_LIBRARY_PATH", join_path(step.start_dir(), folder))
            .lasts(Lifetime::step)
            .because("the build runs tools that need the new libraries");
    }
    step.set_variable("NINJAFLAGS", "-j" + std::to_string(step.parallel()))
        .because("QtWebEngine's Ninja would start a job for each core of the node");
    step.parent();
}

void sanity_check(Step& step) {
    for (const char* file : {"bin/moc", "bin/qmake", "lib/libQt5Core.so"}) step.expect_file({file});
    if (!is_skipped(step, "xmlpatterns")) step.expect_file({"bin/xmlpatterns"});
    for (const char* folder : {"include", "plugins"}) step.expect_directory({folder});
    step.run("qmake -query QT_VERSION");
    // Chromium has no port to the others.
    if (!step.flag("check_qtwebengine") || !contains(Strings{"x86_64", "aarch64"}, architecture(step))) return;
    for (const char* file : {"lib/libQt5WebEngine.so", "lib/libQt5WebEngineCore.so"})
        step.expect_file({file}).because("Qt leaves QtWebEngine out if one of its dependencies is missing");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Qt", "Qt 5; Qt 6 is built with CMakeNinja")
        .versions(">=5.15,<6")
        .extends("ConfigureMake")
        .parameter("platform", "text", {}, "qmake's name for compiler and system; by default it follows the toolchain")
        .parameter("check_qtwebengine", "bool", false, "Fail if QtWebEngine was not built, where it can be")
        .parameter("disable_advanced_kernel_features", "bool", false, "Do without system calls of Linux 3.15 and later")
        .decision("platform", platform)
        .decision("prefix_option", prefix_option)
        .step("check", check)
        .step("configure", configure)
        .step("build", build)
        .step("sanitycheck", sanity_check);
}
