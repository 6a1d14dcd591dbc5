#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

// There are two lines of releases: openfoam.org's 5 to 13, and openfoam.com's, which are named by year and month.

bool is_in(Context& context, const char* range) {
    const std::string version = replace_all(context.version(), ".x", ".99");
    return version_in(starts_with(version, "v") ? version.substr(1) : version, range);
}

bool is_from_org(Context& context) {
    return is_in(context, "<100");
}

/// v2412 was released without them.
bool has_plugins(Context& context) {
    return is_in(context, ">=2406") && context.version() != "v2412";
}

/// Under the prefix. Its scripts count on this name.
std::string tree_name(Context& context) {
    Strings parts = split(context.version(), '-');
    parts.resize(std::min<std::size_t>(parts.size(), 2));
    return context.name() + "-" + join(parts, "-");
}

std::string tree(Context& context) {
    return join_path(context.build_dir(), tree_name(context));
}

std::string compiler(Context& context) {
    return compiler_is(context, "Intel") ? "Icc" : "Gcc";
}

/// What etc/bashrc takes from the environment, in the build and from the module.
VariableTable settings(Context& context) {
    const ToolchainOptions& options = context.toolchain().options;
    return {{"FOAM_INST_DIR", context.install_dir()},
            {"WM_COMPILER", compiler(context)},
            {"WM_COMPILE_OPTION", options.debug ? "Debug" : "Opt"},
            {"WM_LABEL_SIZE", options.i8 ? "64" : "32"},
            {"WM_MPLIB", "EASYBUILDMPI"}};  // upstream's easyconfigs patch this one in
}

/// Under the prefix: "OpenFOAM-11/platforms/linux64GccDPInt32Opt".
std::string platform(Context& context) {
    const std::string& arch = context.host().cpu.arch;
    const ToolchainOptions& options = context.toolchain().options;
    const char* arm = is_from_org(context) ? "Arm64" : "ARM64";
    return join({tree_name(context), "/platforms/linux",
                 arch == "aarch64"   ? arm
                 : arch == "ppc64le" ? "PPC64le"
                                     : "64",
                 compiler(context), options.i8 ? "DPInt64" : "DPInt32", options.debug ? "Debug" : "Opt"},
                "");
}

std::string mpi_directory(Context& context) {
    return is_in(context, ">=2012") ? "eb-mpi" : "mpi";
}

void amend(Step& step) {
    step.parent();
    step.set_parameter("start_dir", "%(builddir)s/" + tree_name(step));
}

void check(Step& step) {
    step.parent();
    require_building_in_place(step);
    require_mpi(step);
    if (!compiler_is(step, "GCC") && !compiler_is(step, "Intel"))
        step.error("unknown-compiler", "OpenFOAM can be built only with GCC or Intel's compilers", "toolchain");
}

void extract(Step& step) {
    step.parent();
    for (Action& action : step.actions()) {
        if (!action.is(ActionKind::extract)) continue;
        action.extract_to(tree(step)).strip_components(1).because("its scripts count on the directory's name");
        break;
    }
}

void edit_start_scripts(Step& step) {
    const std::string chosen = "(WM_COMPILER|WM_COMPILE_OPTION|WM_LABEL_SIZE|WM_MPLIB|WM_THIRD_PARTY_DIR)";
    for (const auto& [script, assignment] :
         {std::pair{"etc/bashrc", "export WM_PROJECT_VERSION="}, {"etc/cshrc", "setenv WM_PROJECT_VERSION "}}) {
        step.edit(script, "(?m)^((?:setenv|export) WM_THIRD_PARTY_USE_)", "# \\1").may_fail();
        step.edit(script, join({"(?m)^", assignment, ".*"}, ""), assignment + step.version()).may_fail();
    }
    step.edit("etc/bashrc", "(?m)^export " + chosen + "=(.*)", ": ${\\1:=\\2}; export \\1")
        .because("the module's settings must win over the defaults");
    step.edit("etc/cshrc", "(?m)^setenv " + chosen + " (.*)", "if (! $?\\1) setenv \\1 \\2").may_fail();
}

void edit_rules(Step& step) {
    const auto value = [&](const std::string& name) { return step.variable(name).value; };
    const auto wrapped = [&](const std::string& language) {
        const std::string plain = value(step.toolchain().options.usempi ? language + "_SEQ" : language);
        const std::string wrapper = value("MPI" + language);
        if (step.toolchain().families.mpi == "OpenMPI") return "OMPI_" + language + "=\"" + plain + "\" " + wrapper;
        return wrapper + " -" + to_lower(language) + "=\"" + plain + "\"";
    };
    // The gold linker cannot link it, and Intel's exact division is slow.
    const std::string extra = compiler_is(step, "Intel") ? " -no-prec-div" : " -fuse-ld=bfd";
    const std::string c_flags = value("CFLAGS") + extra, cxx_flags = value("CXXFLAGS") + extra;
    step.set_variable("CFLAGS", c_flags);
    step.set_variable("CXXFLAGS", cxx_flags);
    struct Rule {
        std::string file, variable, value;
    };
    const std::string rules = tree(step) + "/wmake/rules";
    // openfoam.com's later releases have a default in the language's file, and no files for Opt but the common ones.
    const Strings directories{"linux*" + compiler(step), "General/" + compiler(step), "General/common"};
    for (const Rule& rule : {Rule{"c", "cc", wrapped("CC")}, Rule{"c", "cOPT", c_flags}, Rule{"cOpt", "cOPT", c_flags},
                             Rule{"c++", "CC", wrapped("CXX")}, Rule{"c++", "c\\+\\+OPT", cxx_flags},
                             Rule{"c++Opt", "c\\+\\+OPT", cxx_flags}}) {
        for (const std::string& directory : directories) {
            for (const std::string& file : step.glob(rules, join_path(directory, rule.file)).value) {
                step.edit(file, "(?m)^(" + rule.variable + "[ \\t]*:?=).*",
                          "\\1 " + replace_all(rule.value, "\\", "\\\\"))
                    .may_fail()
                    .because("the toolchain's compilers and flags");
            }
        }
    }
    step.edit("wmake/makefiles/general", R"((LINKLIBSO.*)\$\(OBJECTS\))",
              R"(\1$(patsubst $(WM_PROJECT_DIR)/%,$(shell realpath --relative-to=. $(WM_PROJECT_DIR))/%,$(OBJECTS)))")
        .may_fail()
        .because("with whole paths, the linker's command would be too long under a long prefix");
}

void configure(Step& step) {
    edit_start_scripts(step);
    edit_rules(step);
    step.set_variable("FOAM_VERBOSE", "1");
    for (const auto& [name, value] : settings(step)) step.set_variable(name, value);
    for (const std::string software : {"SCOTCH", "METIS", "CGAL", "Boost", "ParaView"}) {
        if (const auto dependency = step.dependency(software))
            step.set_variable(to_upper(software) + "_ROOT", dependency->root).because(software + " is a dependency");
    }
    const std::string third_party = join_path(step.build_dir(), "ThirdParty-" + step.version());
    if (step.is_directory(third_party).value_or(false)) step.set_variable("WM_THIRD_PARTY_DIR", third_party);

    const auto cgal = step.dependency("CGAL");
    const char* script = "wmake/scripts/have_cgal";
    if (cgal && version_in(cgal->version, ">=5") && step.dependency("MPFR") &&
        step.is_file(script).value_or(!is_from_org(step))) {
        std::string found = "\nCGAL_FLAVOUR=header\n";
        for (const std::string name : {"CGAL", "MPFR"})
            found += replace_all("HAVE_@=true\n@_INC_DIR=$EBROOT@/include\n@_LIB_DIR=$EBROOT@/lib\n", "@", name);
        step.write(script, found).append().because("it does not find a CGAL that has only headers");
    }
}

void build(Step& step) {
    for (const auto& [for_cmake, for_compilers] :
         {std::pair{"CMAKE_INCLUDE_PATH", "CPATH"}, {"CMAKE_LIBRARY_PATH", "LD_LIBRARY_PATH"}}) {
        if (const std::string paths = step.variable(for_compilers).value; !paths.empty())
            step.prepend_variable(for_cmake, paths).because("CMake builds the readers for ParaView");
    }
    const std::string start = "source " + shell_quote(tree(step) + "/etc/bashrc") + " && ";
    step.run(start + (is_in(step, ">=2006") ? "wclean -platform -all" : "wcleanPlatform -all")).id("clean");
    for (const std::string script : {"Allwmake", "Allwmake-plugins"}) {
        if (script != "Allwmake" && !has_plugins(step)) continue;
        step.run(start + join_words({step.text("prebuildopts"), "bash", shell_quote(join_path(tree(step), script)),
                                     is_from_org(step) ? "" : "-log", step.text("buildopts")}))
            .id(script == "Allwmake" ? "build" : "build plugins")
            .env("WM_NCOMPPROCS", std::to_string(step.parallel()))
            .jobs(step.parallel());
    }
}

void install(Step& step) {
    const std::string libraries = join_path(step.install_dir(), platform(step) + "/lib/");
    for (const std::string& library : step.glob(libraries + mpi_directory(step), "*.so").value) {
        const std::string name = library.substr(library.rfind('/') + 1);
        step.symlink(join_path(mpi_directory(step), name), libraries + name)
            .because("the RPATH must find this one, and not the dummy without MPI");
    }
}

void write_module(Step& step) {
    step.parent();
    for (const auto& [name, value] : settings(step)) step.module_variable(name, value);
    const std::string scripts = join_path(step.install_dir(), tree_name(step) + "/etc/");
    step.module_variable("WM_PROJECT_VERSION", step.version());
    step.module_variable("FOAM_BASH", scripts + "bashrc");
    step.module_variable("FOAM_CSH", scripts + "cshrc");
}

/// Some of its programs, and the releases that have them.
constexpr std::pair<const char*, const char*> programs_by_release[] = {
    {"", "blockMesh boundaryFoam checkMesh deformedGeom engineSwirl refineMesh surfaceAdd surfaceFind"},
    {"", "surfaceLambdaMuSmooth"},
    {"<7", "buoyantBoussinesqSimpleFoam sonicFoam"},
    {"<10", "buoyantSimpleFoam engineFoam"},
    {"10", "buoyantFoam reactingFoam"},
    {"<12", "modifyMesh"},
    {">=100", "buoyantBoussinesqSimpleFoam buoyantSimpleFoam engineFoam modifyMesh sonicFoam"}};

constexpr const char* load_settings = "source \"$FOAM_BASH\"";

void run_motorbike(Step& step) {
    constexpr int ranks_of_tutorial = 6;
    const bool is_modular = is_in(step, ">=11");
    const std::string tutorial = is_modular ? "incompressibleFluid/motorBike" : "incompressible/simpleFoam";
    Strings commands{load_settings,
                     "cp -dR --preserve=timestamps \"$FOAM_TUTORIALS/" + tutorial + "/motorBike\" .",
                     "chmod -R +w motorBike",
                     "cd motorBike",
                     ". \"$WM_PROJECT_DIR/bin/tools/RunFunctions\"",
                     std::string("cp \"$FOAM_TUTORIALS/resources/geometry/motorBike.obj.gz\" constant/") +
                         (is_in(step, ">=9") ? "geometry/" : "triSurface/")};
    const char* steps =
        is_modular ? "runApplication blockMesh, runApplication decomposePar -copyZero, "
                     "find . -type f -iname '*level*' -delete, runParallel renumberMesh -overwrite, "
                     "runParallel potentialFoam -initialiseUBCs, runParallel simpleFoam"
                   : "runApplication surfaceFeatures, runApplication blockMesh, runApplication decomposePar -copyZero, "
                     "runParallel snappyHexMesh -overwrite, runParallel patchSummary, runParallel potentialFoam, "
                     "runParallel simpleFoam, runApplication reconstructParMesh -constant, "
                     "runApplication reconstructPar -latestTime";
    commands.push_back(replace_all(steps, ",", " &&"));
    Action& action = step.run(join(commands, " && ")).because("sanity_check_motorbike").jobs(ranks_of_tutorial);
    if (step.flag("sanity_check_oversubscribe")) with_mpi_ranks(step, action, ranks_of_tutorial);
}

void sanity_check(Step& step) {
    expect_files(step, tree_name(step) + "/", "etc/bashrc etc/cshrc bin/paraFoam bin/foamMonitor");
    const std::string programs = platform(step) + "/bin/", libraries = platform(step) + "/lib/";
    for (const auto& [releases, names] : programs_by_release) {
        if (is_in(step, releases)) expect_files(step, programs, names);
    }
    if (has_plugins(step)) expect_files(step, programs, "cartesianMesh");
    expect_files(step, libraries, "libscotchDecomp dummy/libscotchDecomp dummy/libPstream dummy/libptscotchDecomp",
                 ".so");
    expect_files(step, libraries + mpi_directory(step), "/libPstream /libptscotchDecomp", ".so");

    const std::string start = std::string(load_settings) + " && ";
    step.run(start + "! foamMonitor -h 2>&1 | grep 'not installed'").because("it needs gnuplot");
    if (is_in(step, ">=2012")) step.run(start + "command -V $(wmake -show-cxx) && command -V $(wmake -show-c)");
    if (is_in(step, ">=6,<100") && step.flag("sanity_check_motorbike")) run_motorbike(step);
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("OpenFOAM", "Fluid dynamics, from openfoam.org or openfoam.com, built where it is installed")
        .versions("!=1,!=2,!=3,!=4")
        .parameter("sanity_check_motorbike", "bool", true, "Run the tutorial motorBike, with openfoam.org's from 6 on")
        .parameter("sanity_check_oversubscribe", "bool", true, "Let it have more ranks than there are cores")
        .step("amend", amend)
        .step("check", check)
        .step("extract", extract)
        .step("configure", configure)
        .step("build", build)
        .step("install", install)
        .step("module", write_module)
        .step("sanitycheck", sanity_check);
}
