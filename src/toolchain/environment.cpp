#include "toolchain/environment.hpp"

#include "toolchain/assembly.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::toolchain {
namespace {

void add_minimal_environment(Assembly& assembly) {
    for (const std::string& item : assembly.settings()[setting::minimal_build_env]) {
        const std::size_t colon = item.find(':');
        if (colon == std::string::npos || !is_variable_name(item.substr(0, colon)))
            throw Error::input("each item of --minimal-build-env must be NAME:VALUE, not '" + item + "'");
        assembly.set(item.substr(0, colon), item.substr(colon + 1), "the system toolchain; see --minimal-build-env");
    }
}

/// The part's command for a language.
std::string command_of(const Assembly& assembly, const Part& part, const std::string& language) {
    return part.commands.value_of(language == "CXX" && assembly.option("cciscxx").truthy() ? "CC" : language);
}

void add_compilers(Assembly& assembly) {
    const Part& compiler = assembly.compiler();
    for (const auto& [language, command] : compiler.commands)
        assembly.set(language, command_of(assembly, compiler, language), "the compiler of " + compiler.label());

    Strings libraries = compiler.libraries;
    if (const Part* cuda = assembly.part_for(Role::cuda)) append(libraries, cuda->libraries);
    append(libraries, compiler.thread_libraries);
    if (!libraries.empty()) assembly.set("LIBS", prefixed("-l", libraries), "the run-time libraries of the compilers");
    if (!compiler.fortran_libraries.empty())
        assembly.set("FLIBS", prefixed("-l", compiler.fortran_libraries), "the run-time libraries of Fortran");
}

void add_cuda(Assembly& assembly, const Part& cuda) {
    const BuildEnvironment& so_far = assembly.result;
    for (const auto& [language, command] : cuda.commands) {
        assembly.set("CUDA_" + language, command + " -ccbin=\"" + assembly.compiler().commands.value_of("CXX") + "\"",
                     cuda.label() + " over the toolchain's C++ compiler");
    }
    Strings folders;
    for (const Part* part : {&assembly.compiler(), &cuda})
        folders.push_back(prefixed("-L", assembly.existing(*part, part->library_folders)));
    const std::string flags =
        join_words({"-Xcompiler=\"" + so_far.value_of("CXXFLAGS") + "\"",
                    "-Xlinker=\"" + join_words({join_words(folders), so_far.value_of("LIBS")}) + "\"",
                    prefixed("-gencode ", assembly.option("cuda_gencode").texts())});
    for (const char* name : {"CUDA_CFLAGS", "CUDA_CXXFLAGS"})
        assembly.set(name, flags, "passes the host compiler's flags through nvcc");
}

void add_launcher(Assembly& assembly, const Part& mpi) {
    const std::string site = assembly.settings()[setting::mpi_cmd_template];
    if (!site.empty() && (!contains(site, "%(nr_ranks)s") || !contains(site, "%(cmd)s")))
        throw Error::input("--mpi-cmd-template must contain %(nr_ranks)s and %(cmd)s, but is '" + site + "'");
    const std::string launcher(trim(site.empty() ? mpi.launcher : site));
    assembly.result.facts.mpi_cmd_template = launcher;
    // There is a prefix only if the command comes last.
    if (launcher.ends_with("%(cmd)s"))
        assembly.result.mpi_cmd_prefix = trim(replace_all(replace_all(launcher, "%(cmd)s", ""), "%(nr_ranks)s", "1"));
}

void add_mpi(Assembly& assembly, const Part& mpi) {
    for (const auto& [language, command] : mpi.commands) {
        const std::string serial = assembly.result.value_of(language);
        const std::string wrapper = command_of(assembly, mpi, language);
        assembly.set("MPI" + language, wrapper, "the compiler wrapper of " + mpi.label());
        for (const std::string& prefix : mpi.compiler_variables)
            assembly.set(prefix + language, serial, "the compiler that the wrapper of " + mpi.label() + " runs");
        if (!assembly.option("usempi").truthy()) continue;
        assembly.set(language + "_SEQ", serial, "the compiler without MPI, for toolchainopts usempi");
        assembly.set(language, wrapper, "toolchainopts usempi");
    }
    const auto set_first = [&](const char* name, Strings candidates, const std::string& file) {
        for (std::string& candidate : candidates) candidate += file;
        const Strings found = assembly.existing(mpi, candidates);
        if (!found.empty()) assembly.set(name, found.front(), mpi.label() + " is the toolchain's MPI");
    };
    for (const std::string& library : mpi.libraries) {
        set_first("MPI_LIB_STATIC", mpi.library_folders, "/lib" + library + ".a");
        set_first("MPI_LIB_SHARED", mpi.library_folders, "/lib" + library + ".so");
    }
    set_first("MPI_LIB_DIR", mpi.library_folders, "");
    set_first("MPI_INC_DIR", mpi.header_folders, "");
    add_launcher(assembly, mpi);
}

void add_own_variables(Assembly& assembly, const Part& part) {
    for (const auto& [name, value] : part.variables) {
        const std::string text = fill_in(part.filled({value}).front(), assembly.compiler().commands);
        assembly.set(name, replace_all(text, "{root}", part.found.root), "for " + part.label());
    }
}

void describe_tools(Assembly& assembly) {
    BuildEnvironment& result = assembly.result;
    Toolchain& facts = result.facts;
    facts.name = assembly.inputs().toolchain.name;
    facts.version = assembly.inputs().toolchain.version;
    facts.options = ToolchainOptions(assembly.options());
    for (const Part& part : assembly.parts()) {
        if (part.role == Role::compiler) facts.families.compiler = part.family;
        if (part.role == Role::cuda) facts.families.cuda = part.family;
        if (part.role == Role::mpi) facts.families.mpi = part.family;
    }
    for (const auto& [language, command] : assembly.compiler().commands) add_once(result.compilers, command);
    result.linkers = {"ld", "ld.bfd", "ld.gold"};
    append(result.linkers, assembly.compiler().linkers);
    result.rpath = assembly.settings()[setting::rpath] && assembly.option("rpath").truthy();
}

}  // namespace

std::string BuildEnvironment::value_of(std::string_view name) const {
    const auto found = std::ranges::find(variables, name, &Variable::name);
    return found == variables.end() ? "" : found->value;
}

BuildEnvironment build_environment(const Definition& definition, const Parts& parts, const Inputs& inputs) {
    Assembly assembly(definition, parts, inputs);
    describe_tools(assembly);
    if (definition.name == "system") {
        add_minimal_environment(assembly);
        add_system_target(assembly);
        return std::move(assembly.result);
    }
    add_compilers(assembly);
    add_compiler_flags(assembly);
    add_search_paths(assembly);
    if (const Part* cuda = assembly.part_for(Role::cuda)) add_cuda(assembly, *cuda);
    if (const Part* mpi = assembly.part_for(Role::mpi)) add_mpi(assembly, *mpi);
    add_numerical_libraries(assembly);
    for (const Part& part : assembly.parts()) add_own_variables(assembly, part);
    return std::move(assembly.result);
}

}  // namespace blocksmith::toolchain
