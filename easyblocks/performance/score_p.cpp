#include <blocksmith/scientific.hpp>

using namespace blocksmith;
using namespace blocksmith::scientific;

namespace {

using Names = std::initializer_list<std::pair<const char*, const char*>>;

std::string name_for(std::string_view key, Names names) {
    for (const auto& [known, name] : names) {
        if (key == known) return name;
    }
    return "";
}

// Score-P, and Cube, OTF2 and Scalasca, which have its build system.

struct DependencyOption {
    const char* software;
    const char* option;
    const char* directory;  ///< under its root
};

constexpr DependencyOption dependency_options[] = {{"binutils", "--with-libbfd-include", "/include"},
                                                   {"binutils", "--with-libbfd-lib", "/lib"},
                                                   {"CubeLib", "--with-cubelib", "/bin"},
                                                   {"CubeWriter", "--with-cubew", "/bin"},
                                                   {"CUDA", "--with-libcudart", ""},
                                                   {"GOTCHA", "--with-libgotcha", ""},
                                                   {"libunwind", "--with-libunwind", ""},
                                                   {"OPARI2", "--with-opari2", "/bin"},
                                                   {"OTF2", "--with-otf2", "/bin"},
                                                   {"PAPI", "--with-papi-header", "/include"},
                                                   {"PAPI", "--with-papi-lib", "/lib"},
                                                   {"PDT", "--with-pdt", "/bin"},
                                                   {"Qt", "--with-qt", "/bin"},
                                                   {"Qt5", "--with-qt", "/bin"},
                                                   {"Qt6", "--with-qt", "/bin"},
                                                   {"SIONlib", "--with-sionlib", "/bin"}};

Decision compiler_suite(Context& context) {
    const Toolchain& toolchain = context.toolchain();
    const std::string& family = toolchain.families.compiler;
    const Value* oneapi = toolchain.options.all.find("oneapi");
    if (family == "Intel" && oneapi && oneapi->truthy()) return {"oneapi", whether_option("oneapi", true), ""};
    const std::string without_nvhpc = name_for(context.name(), {{"Score-P", "<8"},
                                                                {"Scalasca", "<2.6.1"},
                                                                {"OTF2", "<3.0.2"},
                                                                {"CubeWriter", "<4.8"},
                                                                {"CubeLib", "<4.8"},
                                                                {"CubeGUI", "<4.8"}});
    if (family == "NVHPC" && !without_nvhpc.empty() && version_in(context.version(), without_nvhpc))
        return {"pgi", "this version knows NVHPC only by its old name", ""};
    return {name_for(family, {{"SYSTEM", "gcc"},
                              {"GCC", "gcc"},
                              {"IBMXL", "ibm"},
                              {"Intel", "intel"},
                              {"LLVM", "clang"},
                              {"NVHPC", "nvhpc"},
                              {"PGI", "pgi"}}),
            "the toolchain's compilers", ""};
}

void add_toolchain(Step& step, Options& options) {
    const ToolchainFamilies& families = step.toolchain().families;
    const std::string suite = step.decide("compiler_suite").as_text();
    options.set("--with-nocross-compiler-suite", suite, "the decision compiler_suite");
    if (options.value("--with-nocross-compiler-suite").empty())
        step.error("unknown-compiler", step.name() + " does not know the compilers " + families.compiler, "toolchain");
    if (suite == "clang" && step.name() == "Score-P" && version_in(step.version(), ">=9"))
        options.add("--enable-llvm-plugin", "it instruments Clang's code with that");
    if (!has_mpi(step)) return;
    options.set("--with-mpi",
                name_for(families.mpi, {{"OpenMPI", "openmpi"},
                                        {"IntelMPI", "intel2"},
                                        {"MPICH", "mpich3"},
                                        {"MPICH2", "mpich2"},
                                        {"MVAPICH2", "mpich3"}}),
                "the toolchain's MPI");
    if (options.value("--with-mpi").empty())
        step.error("unknown-mpi", step.name() + " does not know " + families.mpi, "toolchain");
}

// These scripts take a directory for an answer if "yes" or "no" is anywhere in its path, as in /home/noether.
void mend_configure_scripts(Step& step) {
    for (const std::string part : {"backend", "mpi", "shmem"}) {
        const std::string script = "build-" + part + "/configure";
        step.edit(script, R"(\*yes\*\|\*no\*)", "yes,*|no,*|*,yes|*,no")
            .may_fail()
            .because("it would refuse a path with 'yes' or 'no' in it");
        step.edit(script, R"((_lib\})(\$\{with_))", R"(\1,\2)").may_fail();
    }
}

void configure_score_p(Step& step) {
    if (step.name() == "Score-P" && version_in(step.version(), ">=8,<8.5")) mend_configure_scripts(step);
    for (const char* variable : {"CPPFLAGS", "LDFLAGS", "LIBS"})
        step.unset_variable(variable).because("it would pass this on to the programs that it instruments");
    Options options(step, "configopts");
    // On a Cray it finds the compilers and MPI by itself.
    if (!starts_with(step.toolchain().name, "Cray")) add_toolchain(step, options);
    for (const char* list : {"dependencies", "builddependencies"}) {
        for (const Dependency& dependency : listed_in(step, list)) {
            const std::string why = dependency.name + " is a dependency";
            if (dependency.name == "CUDA") options.add("--enable-cuda", why);
            for (const DependencyOption& row : dependency_options) {
                if (dependency.name == row.software && options.value(row.option).empty())
                    options.set(row.option, dependency.root + row.directory, why);
            }
        }
    }
    step.parent({{"configopts", options.text()}});
}

// PDT

std::string pdt_compiler(Context& context) {
    return name_for(context.toolchain().families.compiler,
                    {{"SYSTEM", "-GNU"}, {"GCC", "-GNU"}, {"Intel", "-icpc"}, {"PGI", "-pgCC"}});
}

void check_pdt(Step& step) {
    step.parent();
    if (pdt_compiler(step).empty())
        step.error("unknown-compiler", "PDT can be built only with GCC, or Intel's or PGI's compilers", "toolchain");
}

// Its configure already copies files into the prefix, so all happens in this step.
void install_pdt(Step& step) {
    const std::string prefix = step.install_dir();
    if (step.round() > 0) {
        // They are in a directory that is named after the architecture. Others link to that one.
        for (const std::string& parser : step.glob(prefix, "*/bin/cparse").value) {
            const std::string arch =
                parser.substr(prefix.size() + 1, parser.find('/', prefix.size() + 1) - prefix.size());
            for (const char* name : {"bin", "lib"}) step.symlink(arch + name, join_path(prefix, name)).if_needed();
        }
        return;
    }
    Options options(step, "configopts");
    options.add(pdt_compiler(step), "the toolchain's compilers");
    options.add(R"(-useropt="$CXXFLAGS")", "the toolchain's flags");
    step.run(join_words({step.text("preconfigopts"), "./configure", "-prefix=" + shell_quote(prefix), options.text()}))
        .id("configure");
    step.run(join_words({step.text("preinstallopts"), "make install -j", std::to_string(step.parallel()),
                         step.text("installopts")}))
        .id("install")
        .shares_jobs(step.parallel());
    step.again();
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Score-P", "The measurement library, and Cube, OTF2 and Scalasca, which have its build system")
        .extends("ConfigureMake")
        .decision("compiler_suite", compiler_suite)
        .step("configure", configure_score_p);

    plugin.easyblock("PDT", "The Program Database Toolkit, which parses sources for instrumenting")
        .extends("ConfigureMake")
        .step("check", check_pdt)
        .skip("configure")
        .skip("build")
        .step("install", install_pdt)
        .step("sanitycheck", [](Step& step) { expect_files(step, "", "bin/cparse include/pdb.h lib/libpdb.a"); });
}
