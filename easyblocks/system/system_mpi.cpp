#include "wrapping.hpp"

#include <blocksmith/paths.hpp>
#include <blocksmith/version_tables.hpp>

using namespace blocksmith;

namespace {

/// Empty text is what could not be found out.
struct Installed {
    std::string version;
    std::string prefix;
    std::string compiler;
    std::string compiler_version;
    bool known = true;
};

bool is_intel(Context& context) {
    return to_lower(context.name()) == "impi";
}

// From lines such as "   Prefix: /usr".
std::string field_of(const std::string& info, const std::string& label) {
    for (const std::string& line : split(info, '\n')) {
        if (starts_with(trim(line), label + ": ")) return std::string(trim(trim(line).substr(label.size() + 1)));
    }
    return "";
}

Installed find_open_mpi(Context& context) {
    const Answer<std::string> info = context.output_of("command -v mpicc > /dev/null && ompi_info");
    if (!info.known) return {"<version of the MPI>", "<prefix of the MPI>", "", "", false};
    return {field_of(info.value, to_lower(context.name()) == "spectrummpi" ? "Spectrum MPI" : "Open MPI"),
            field_of(info.value, "Prefix"), base_name(field_of(info.value, "C compiler")),
            field_of(info.value, "C compiler version")};
}

// Only its folders have the whole version: mpi/2021.9.0/bin or
// compilers_and_libraries_2019.5.281/linux/mpi/intel64/bin. Its wrappers work with any compiler.
Installed find_intel_mpi(Context& context) {
    const Answer<std::string> found = context.output_of(R"sh(realpath "$(command -v mpiicc || command -v mpigcc)")sh");
    if (!found.known) return {"<version of the MPI>", "<prefix of the MPI>", "", "", false};
    Installed mpi;
    const std::string path(trim(found.value));
    mpi.prefix = path.substr(0, path.rfind(contains(path, "/intel64/bin/") ? "/intel64/bin/" : "/bin/"));
    for (const std::string& part : split(mpi.prefix, '/')) {
        const std::string number = replace_all(part, "compilers_and_libraries_", "");
        if (contains(number, ".") && number.find_first_not_of("0123456789.") == std::string::npos) mpi.version = number;
    }
    return mpi;
}

Installed find_mpi(Context& context) {
    return is_intel(context) ? find_intel_mpi(context) : find_open_mpi(context);
}

void check(Step& step) {
    step.parent();
    if (!contains(Strings{"openmpi", "spectrummpi", "impi"}, to_lower(step.name())))
        step.error("unknown-mpi", "only OpenMPI, SpectrumMPI and impi can be taken from the system", "name");
    if (is_intel(step) && step.flag("generate_standalone_module")) {
        step.error("unsupported-parameter", "for impi, give the search paths with modextrapaths",
                   "generate_standalone_module");
    }
}

void check_compiler(Step& step, const Installed& mpi) {
    if (mpi.compiler.empty() || step.toolchain().is_system()) return;
    const std::string compiler = step.variable("CC").value;
    if (compiler != mpi.compiler) {
        return step.error("wrong-mpi-compiler",
                          "the MPI in " + mpi.prefix + " calls " + mpi.compiler + ", but the toolchain has " + compiler,
                          "toolchain");
    }
    const std::string version(trim(step.output_of(compiler + " -dumpversion").value));
    if (version.empty() || mpi.compiler_version.empty()) return;
    if (short_version(version, 1) == short_version(mpi.compiler_version, 1)) return;
    step.warning("other-mpi-compiler-version",
                 join_words({"the MPI was built with", compiler, mpi.compiler_version + ", so", version,
                             "may not read its Fortran modules"}),
                 "toolchain");
}

void prepare(Step& step) {
    step.parent();
    const Installed mpi = find_mpi(step);
    if (!mpi.known) return;
    if (mpi.version.empty() || mpi.prefix.empty()) {
        return step.error("missing-mpi", std::string("PATH has no ") +
                                             (is_intel(step) ? "mpiicc" : "mpicc and ompi_info") +
                                             " from which to learn the version of " + step.name());
    }
    wrapping::require_version(step, "wrong-mpi-version", "the MPI in " + mpi.prefix, mpi.version);
    check_compiler(step, mpi);
}

void module(Step& step) {
    const Installed mpi = find_mpi(step);
    wrapping::describe_module(step, "the MPI", mpi.prefix, mpi.version);
    if (is_intel(step))
        step.module_variable("I_MPI_ROOT", mpi.prefix).because("its wrappers look for their files there");
    if (!wrapping::is_standalone(step, mpi.prefix)) return;
    wrapping::add_search_paths(step, mpi.prefix,
                               {{"PATH", "/bin"},
                                {"MANPATH", "/share/man"},
                                {"CPATH", "/include"},
                                {"CMAKE_PREFIX_PATH", ""},
                                {"LD_LIBRARY_PATH", "/lib"},
                                {"LIBRARY_PATH", "/lib"},
                                {"PKG_CONFIG_PATH", "/lib/pkgconfig"},
                                {"LD_LIBRARY_PATH", "/lib64"},
                                {"LIBRARY_PATH", "/lib64"},
                                {"XDG_DATA_DIRS", "/share"}});
    for (const std::string& name : split_words(step.output_of("compgen -e OMPI_").value))
        step.module_variable(name, step.variable(name).value).because("--keep-env passed it to the build");
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.generic_easyblock("SystemMPI", "A module for the MPI on PATH; the version may be \"system\"")
        .extends("Bundle")
        .parameter("generate_standalone_module", "bool", false,
                   "Put the MPI on the search paths, unless it is in /usr or /usr/local")
        .step("check", check)
        .step("prepare", prepare)
        .step("module", module);
}
