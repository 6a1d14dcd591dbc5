#include "cpython.hpp"

#include <blocksmith/options.hpp>
#include <blocksmith/toolchain.hpp>

namespace blocksmith::cpython {
namespace {

std::string library_folder(Context& context, const Dependency& dependency) {
    return dependency.root + (context.is_directory(dependency.root + "/lib").value_or(true) ? "/lib" : "/lib64");
}

void add_optimizations(Step& step, Options& options) {
    const auto gcc = gcc_of(step);
    const bool is_capable = step.toolchain().families.compiler == "GCC" && gcc && version_in(gcc->version, ">=8");
    const Value use_lto = step.parameter("use_lto");
    if (version_in(step.version(), ">=3.7") && (use_lto.is_none() ? is_capable : use_lto.truthy()))
        options.add("--with-lto",
                    use_lto.is_none() ? "GCC 8 and later link Python reliably with it" : "use_lto is set");
    if (version_in(step.version(), ">=3.5.4") && step.flag("optimized") && is_capable)
        options.add("--enable-optimizations", "a profile of its tests makes the interpreter faster");
    step.remember(State{options.value("--enable-optimizations") == "yes"});
}

void link_readline(Step& step) {
    const auto readline = step.dependency("libreadline"), ncurses = step.dependency("ncurses");
    if (!readline || !ncurses) return;
    const std::string line = join_words({"readline readline.c", library_folder(step, *readline) + "/libreadline.a",
                                         library_folder(step, *ncurses) + "/libncurses.a"});
    step.edit(version_in(step.version(), "<3.8") ? "Modules/Setup.dist" : "Modules/Setup",
              R"(^#readline readline\.c.*)", replace_all(line, "\\", "\\\\"))
        .may_fail()
        .because("linked statically, readline cannot be mixed with the system's ncurses");
}

void add_tk(Step& step, Options& options) {
    const auto tcl = step.dependency("Tcl"), tk = step.dependency("Tk");
    if (!tcl || !tk) return;
    const std::string version = short_version(tcl->version);
    const std::string headers = join_words({"-I" + tcl->root + "/include", "-I" + tk->root + "/include",
                                            step.dependency("libtommath") ? "-DTCL_WITH_EXTERNAL_TOMMATH" : ""});
    const std::string libraries =
        join_words({"-L" + library_folder(step, *tcl), "-L" + library_folder(step, *tk), "-ltcl" + version,
                    (version_in(version, ">=9") ? "-ltcl" + short_version(version, 1) + "tk" : "-ltk") + version});
    const char* why = "Tcl and Tk are dependencies";
    if (version_in(step.version(), "<3.11")) {
        options.set("--with-tcltk-includes", headers, why).set("--with-tcltk-libs", libraries, why);
    } else {
        step.set_variable("TCLTK_CFLAGS", headers).because(why);
        step.set_variable("TCLTK_LIBS", libraries).because(why);
    }
}

// configure and make both succeed without it. configure says so from 3.11 on.
void require_tkinter(Step& step) {
    if (!contains(step.result("configure").value.output, "extension module _tkinter... missing")) return;
    step.error("missing-dependency", "configure cannot link with Tcl and Tk; see TCLTK in its config.log",
               "dependencies");
}

}  // namespace

void configure(Step& step) {
    if (step.round() > 0) return require_tkinter(step);
    Options options(step, "configopts");
    options.add("--enable-shared", "other programs embed Python");
    if (version_in(step.version(), "<3.7")) options.add("--with-threads", "before 3.7 they are optional");
    if (version_in(step.version(), "<3")) options.add("--enable-unicode=ucs4", "wheels for Linux expect it");
    add_optimizations(step, options);
    options.set("--with-ensurepip", step.flag("install_pip") ? "upgrade" : "no", "install_pip");
    link_readline(step);
    add_tk(step, options);
    step.parent({{"configopts", options.text()}});
    if (step.dependency("Tk")) step.again();
}

}  // namespace blocksmith::cpython
