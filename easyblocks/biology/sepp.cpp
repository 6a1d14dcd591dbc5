#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

std::string packages_directory(Context& context) {
    return context.decide("site_packages").as_text();
}

void configure(Step& step) {
    step.run(join_words(
                 {step.text("preconfigopts"), python_program(step), "setup.py config -c", step.text("configopts")}))
        .id("configure")
        .because("with -c, its tools and settings go into the source and not into ~/.sepp");
}

void install(Step& step) {
    step.parent();
    const std::string packages = join_path(step.install_dir(), packages_directory(step));
    const std::string built = step.start_dir() + "/.sepp", installed = packages + "/.sepp";
    step.copy(built, installed);
    step.write(packages + "/home.path", installed).because("SEPP finds its settings through this file");
    step.edit(installed + "/main.config", "\\Q" + built + "\\E", replace_all(installed, "\\", "\\\\"))
        .because("they name its tools by their paths");
}

// TIPP became a package of its own in 4.4.
void sanitycheck(Step& step) {
    step.parent();
    Strings scripts{"run_sepp.py", "run_upp.py", "split_sequences.py"};
    if (version_in(step.version(), "<4.4"))
        scripts.insert(scripts.end(), {"run_abundance.py", "run_tipp.py", "run_tipp_tool.py"});
    for (const std::string& script : scripts) {
        step.expect_file({"bin/" + script});
        step.run(script + " --help");
    }
    step.expect_directory({packages_directory(step) + "/sepp"});
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("SEPP", "Phylogenetic placement, with its bundled tools in the install")
        .extends("PythonPackage")
        .step("configure", configure)
        .step("install", install)
        .step("sanitycheck", sanitycheck);
}
