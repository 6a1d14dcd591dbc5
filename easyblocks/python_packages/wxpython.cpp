#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

std::string build_script(Step& step, const char* before, const char* commands) {
    return join_words({step.text(before), python_program(step), "build.py --prefix=" + shell_quote(step.install_dir()),
                       "--jobs=" + std::to_string(step.parallel()), step.dependency("wxWidgets") ? "--use_syswx" : "",
                       "-v", commands});
}

void build(Step& step) {
    const bool has_widgets = step.dependency("wxWidgets").has_value();
    step.record("wxWidgets",
                has_widgets ? Decision{"the dependency", ""} : Decision{"its own", "it is not a dependency"});
    const std::string command = build_script(step, "prebuildopts", has_widgets ? "build_py" : "build_wx build_py");
    step.run(join_words({command, step.text("buildopts")})).id("build").jobs(step.parallel());
}

// "build.py install" would install into Python's own prefix.
void install(Step& step) {
    step.run(build_script(step, "preinstallopts", "bdist_wheel")).id("wheel").jobs(step.parallel());
    step.parent({{"install_src", "dist/wx[Pp]ython-*.whl"}, {"use_pip", true}});
    if (step.dependency("wxWidgets")) return;
    step.run(R"(for library in libwx*.so.*; do ln -sf "$library" "${library%%.so.*}.so"; done)")
        .in(join({step.install_dir(), step.decide("site_packages").as_text(), "wx"}, "/"))
        .because("a wheel has no links, and programs link to these names");
}

void sanitycheck(Step& step) {
    step.parent();
    for (const std::string program : {"pycrust", "pyshell", "pyslices", "pyslicesshell", "pywxrc"})
        step.expect_file({"bin/" + program});
    if (!step.dependency("wxWidgets")) {
        const Decision widgets =
            by_version(step.version(), {{"<4.1", "3.0", ""}, {"4.1", "3.1", ""}, {">=4.2", "3.2", ""}});
        const std::string start = step.decide("site_packages").as_text() + "/wx/libwx_";
        for (const char* library : {"baseu-", "gtk3u_core-"})
            step.expect_file({start + library + widgets.value.as_text() + ".so"});
    }
    step.run(python_command(step, "import wx.lib.wxcairo"));
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("wxPython", "wxPython, with the recipe's wxWidgets or else its own")
        .versions(">=4")
        .extends("PythonPackage")
        .parameter("modulename", "text|texts|bool", "wx", "What the sanity check imports, or false for nothing")
        .step("build", build)
        .step("install", install)
        .step("sanitycheck", sanitycheck);
}
