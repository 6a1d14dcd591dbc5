#include "python_files.hpp"

#include <blocksmith/modules.hpp>
#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

/// Data that a recipe has Geant4 install: the parameter with its version, its variable, and its directory.
struct DataSet {
    const char* parameter;
    const char* variable;
    const char* directory;
};

constexpr DataSet data_sets[] = {{"G4ABLAVersion", "G4ABLADATA", "G4ABLA"},
                                 {"G4EMLOWVersion", "G4LEDATA", "G4EMLOW"},
                                 {"G4NDLVersion", "G4NEUTRONHPDATA", "G4NDL"},
                                 {"G4RadioactiveDecayVersion", "G4RADIOACTIVEDATA", "RadioactiveDecay"},
                                 {"PhotonEvaporationVersion", "G4LEVELGAMMADATA", "PhotonEvaporation"}};

void geant4_module(Step& step) {
    step.parent();
    const std::string prefix = step.install_dir();
    step.module_variable("G4INSTALL", prefix);
    step.module_variable("G4VERSION", short_version(step.version()));
    step.module_variable("G4INCLUDE", prefix + "/include/Geant4");
    step.module_variable("G4LIB", prefix + "/lib64/Geant4");
    Strings numbers;  // 10.01.p02 is in Geant4-10.1.2
    for (const std::string& part : split(step.version(), '.')) {
        const auto number = parse_integer(starts_with(part, "p") ? part.substr(1) : part);
        numbers.push_back(number ? std::to_string(*number) : part);
    }
    const std::string data = prefix + "/share/Geant4-" + join(numbers, ".") + "/data/";
    for (const DataSet& set : data_sets) {
        if (step.flag(set.parameter))
            step.module_variable(set.variable, join({data, set.directory, step.text(set.parameter)}, ""));
    }
}

void sanity_check_geant4(Step& step) {
    expect_files(step, "bin/geant4", "-config .sh .csh");
    expect_files(step, "lib64/libG4", "analysis event GMocren materials readout Tree VRML", ".so");
    expect_files(step, "lib64/libG4", version_in(step.version(), ">=11.2") ? "gdml geomtext mctruth" : "persistency",
                 ".so");
    step.expect_directory({"include/Geant4"});
}

struct RootOption {
    const char* software;
    const char* name;
    const char* path;  ///< under its root
};

constexpr RootOption root_options[] = {{"CFITSIO", "-DCFITSIO", ""},
                                       {"FFTW", "-DFFTW_DIR", ""},
                                       {"GSL", "-DGSL_DIR", ""},
                                       {"Mesa", "-DOPENGL_gl_LIBRARY", "/lib/libGL.so"}};

void configure_root(Step& step) {
    const Answer<std::string> headers = step.variable("CPATH");
    if (const auto llvm = step.dependency("LLVM"); llvm && headers.known) {
        Strings kept = split(headers.value, ':');
        kept.erase(std::remove(kept.begin(), kept.end(), llvm->root + "/include"), kept.end());
        step.set_variable("CPATH", join(kept, ":")).because("ROOT has an LLVM of its own, of another version");
    }
    Options options(step, "configopts");
    for (const RootOption& row : root_options) {
        if (const auto dependency = step.dependency(row.software))
            options.set(row.name, dependency->root + row.path, dependency->name + " is a dependency");
    }
    if (step.dependency("FFTW")) options.add("-Dbuiltin_fftw3=OFF", "FFTW is a dependency");
    if (step.dependency("X11")) options.add("-Dx11=ON", "X11 is a dependency");
    if (const std::string sysroot = step.setting("sysroot").text_or(); !sysroot.empty())
        options.set("-DDEFAULT_SYSROOT", sysroot, "its interpreter compiles for --sysroot too");
    simulation::add_python_files(step, options);
    step.parent({{"configopts", options.text()}});
}

void root_module(Step& step) {
    step.parent();
    step.module_variable("ROOTSYS", step.install_dir());
    step.module_path("PYTHONPATH", "lib");
    // Only -Dgnuinstall=ON makes these.
    for (const char* variable : {"LD_LIBRARY_PATH", "LIBRARY_PATH", "PYTHONPATH"})
        step.module_path(variable, "lib/root").unlikely();
    step.module_path("PYTHONPATH", "lib/root/python").unlikely();
    add_header_folder(step, "include/root", "-Dgnuinstall=ON puts the headers there");
}

void sanity_check_root(Step& step) {
    expect_files(step, "bin/", "root root.exe");
    expect_directories(step, "include lib");
    if (step.dependency("Python")) step.run("python -c 'import ROOT'");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    Easyblock& geant4 = plugin.easyblock("Geant4", "The passage of particles through matter");
    for (const DataSet& set : data_sets)
        geant4.parameter(set.parameter, "text", {}, std::string("The installed data for $") + set.variable);
    geant4.versions(">=10").extends("CMakeMake").step("module", geant4_module).step("sanitycheck", sanity_check_geant4);

    plugin.easyblock("ROOT", "CERN's framework for data analysis, with each dependency that it can use")
        .versions(">=6")
        .extends("CMakeMake")
        .step("configure", configure_root)
        .step("module", root_module)
        .step("sanitycheck", sanity_check_root);
}
