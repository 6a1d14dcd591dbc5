#include "ring.hpp"
#include "transports.hpp"

#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

/// What `configure` chose, for the sanity check.
struct State {
    Strings components;
    std::map<std::string, std::string> compilers;  ///< by variable
    BLOCKSMITH_FIELDS(components, compilers)
};

struct Library {
    const char* software;
    const char* option;
    const char* versions;
    bool is_bundled;
};

constexpr Library libraries[] = {
    {"CUDA", "--with-cuda", "*", false},        {"hwloc", "--with-hwloc", "*", true},
    {"libevent", "--with-libevent", "*", true}, {"libfabric", "--with-ofi", "*", false},
    {"PMIx", "--with-pmix", "*", true},         {"UCX", "--with-ucx", "*", false},
    {"UCC", "--with-ucc", ">=4.1.4", false},    {"PRRTE", "--with-prrte", ">=5", true},
};

Options configure_options(Context& context) {
    Options options(context, "configopts");
    options.add("--enable-mpirun-prefix-by-default", "processes on other nodes find this install without its module");
    options.add("--enable-shared", "programs load MPI at run time");
    for (const Library& library : libraries) {
        const std::string name = library.software;
        if (!version_in(context.version(), library.versions)) continue;
        if (name == "libfabric" && options.recipe_has("--with-libfabric")) continue;
        if (const auto dependency = context.dependency(name)) {
            options.set(library.option, dependency->root, name + " is a dependency");
        } else {
            options.set(library.option, library.is_bundled ? "internal" : "no",
                        name + " is not a dependency, and the system's must not be picked up");
        }
    }
    mpi::add_transports(context, options);
    return options;
}

void check(Step& step) {
    step.parent();
    if (step.dependency("PMIx").has_value() != step.dependency("libevent").has_value()) {
        step.error("pmix-without-libevent", "Open MPI and PMIx must use one libevent, so depend on both or on neither",
                   "dependencies");
    }
}

// Empty if only the shell knows, as for FC="$F90".
std::string compiler_for(Context& context, const Options& options, const char* variable) {
    const Strings given = split_words(options.value(variable));
    if (given.empty()) return context.variable(variable).value_or("");
    return given.front().find_first_of("$`") == std::string::npos ? given.front() : "";
}

void configure(Step& step) {
    const Options options = configure_options(step);
    State state{mpi::review_transports(step, options)};
    for (const char* variable : {"CC", "CXX", "FC"}) state.compilers[variable] = compiler_for(step, options, variable);
    step.remember(state);
    step.parent({{"configopts", options.text()}});
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    step.parent(given.is_none() || given == true ? Dict{{"runtest", "check"}} : Dict());
    if (given == false) step.record("tests", {"none", "runtest is false", ""});
}

Decision test_runner(Context& context) {
    if (context.argument() == "make check") return {"automake", "Open MPI's tests are Automake's", ""};
    return context.inherited();
}

void sanitycheck(Step& step) {
    Strings programs{"mpicc", "mpicxx", "mpif90", "mpifort", "mpirun", "ompi_info", "opal_wrapper"};
    Strings headers{"mpi", "mpi-ext", "mpi_portable_platform", "mpif", "mpif-config"};
    Strings shared{"mpi", "mpi_mpifh", "open-pal"};
    if (version_in(step.version(), "<5")) {
        programs.emplace_back("orterun");
        shared.insert(shared.end(), {"ompitrace", "open-rte"});
    } else if (!step.dependency("PRRTE")) {
        programs.emplace_back("prterun");
        headers.emplace_back("prte");
        shared.emplace_back("prrte");
    }
    for (const std::string& name : programs) step.expect_file({"bin/" + name});
    for (const std::string& name : headers) step.expect_file({"include/" + name + ".h"});
    for (const std::string& name : shared) step.expect_file({"lib/lib" + name + ".so"});

    auto state = step.state<State>();
    for (const auto& [wrapper, variable] :
         {std::pair{"mpicc", "CC"}, {"mpicxx", "CXX"}, {"mpif90", "FC"}, {"mpifort", "FC"}}) {
        step.run(std::string(wrapper) + " --version");
        if (const std::string& compiler = state.compilers[variable]; !compiler.empty()) {
            step.run(std::string(wrapper) + " --showme:command | grep -F " + shell_quote(compiler))
                .because("the wrapper must call the compiler that built the library");
        }
    }
    for (const std::string& component : state.components) {
        step.run("ompi_info | grep " + shell_quote("MCA " + component + " "))
            .because("without it, the host's fabric is not used");
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin
        .easyblock("OpenMPI",
                   "Open MPI, with the libraries that the recipe names and a transport for the host's fabric")
        .versions(">=3.1")
        .extends("ConfigureMake")
        .decision("test_runner", test_runner)
        .step("check", check)
        .step("configure", configure)
        .step("test", test)
        .step("sanitycheck", sanitycheck)
        .step("probes", mpi::probe_ring);
}
