#include <blocksmith/paths.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>

using namespace blocksmith;

namespace {

/// Where the source of that part was unpacked; empty if the recipe has none.
std::string directory_of(Step& step, const std::string& part) {
    const Answer<Strings> found = step.glob(step.build_dir(), "easybuild[-_]" + part + "*");
    if (!found.known) return join_path(step.build_dir(), "easybuild-" + part + "-" + step.version());
    return found.value.size() == 1 ? found.value.front() : "";
}

void install_part(Step& step, const std::string& directory) {
    step.change_directory(directory);
    step.parent();
    step.action("install").id("install " + base_name(directory));
}

void install(Step& step) {
    for (const std::string part : {"framework", "easyblocks", "easyconfigs"}) {
        const std::string directory = directory_of(step, part);
        if (directory.empty())
            return step.error("missing-source", "the sources need one directory easybuild-" + part + "*", "sources");
        const std::string setup = directory + "/setup.py";
        if (part == "easyconfigs" && !contains(step.read_file(setup).value_or("packages="), "packages="))
            step.edit(setup, R"((?m)^setup\()", "setup(packages=[],").because("setuptools 61 would guess at packages");
        install_part(step, directory);
    }
    const std::string name = "easybuild-" + step.version() + ".egg-info";
    step.write(join({step.install_dir(), step.decide("site_packages").as_text(), name}, "/"),
               "Metadata-Version: 2.1\nName: easybuild\nVersion: " + step.version() + "\n")
        .because("other packages require easybuild, which on PyPI only stands for the three parts");
}

void module(Step& step) {
    step.parent();
    const std::string python = step.decide("python").as_text();
    step.module_variable("EB_INSTALLPYTHON", starts_with(python, "/") ? python : step.which(python).value_or(python))
        .because("eb would take the first Python on PATH, which need not find these packages");
}

void sanitycheck(Step& step) {
    step.parent();
    step.expect_file({"bin/eb"});
    step.expect_directory({"easybuild/easyconfigs"});
    // The site's settings may be those of a later EasyBuild, which this one would refuse.
    const std::string start = "unset ${!EASYBUILD_*}; XDG_CONFIG_HOME=/nonexistent XDG_CONFIG_DIRS=/nonexistent eb ";
    for (const char* option : {"--version", "--easyblock ConfigureMake --avail-easyconfig-params"})
        step.run(start + option);
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("EasyBuildMeta", "EasyBuild itself: its framework, easyblocks and easyconfigs")
        .extends("PythonPackage")
        .skip("build")
        .step("install", install)
        .step("module", module)
        .step("sanitycheck", sanitycheck);
}
