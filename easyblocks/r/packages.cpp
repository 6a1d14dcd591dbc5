// The R packages that need more than R CMD INSTALL.

#include <blocksmith/plugin.hpp>

using namespace blocksmith;

namespace {

std::string rmpi_type(Context& context, const std::string& family) {
    if (family == "OpenMPI") return "OPENMPI";
    return family == "IntelMPI" && version_in(context.version(), ">=0.6") ? "INTELMPI" : "MPICH";
}

Decision rmpi_options(Context& context) {
    const std::string family = context.toolchain().families.mpi;
    if (family.empty()) {
        context.error("missing-dependency", "Rmpi needs a toolchain with MPI");
        return {"", ""};
    }
    const auto mpi = context.dependency(family == "IntelMPI" ? "impi" : family);
    const std::string arguments =
        join_words({"--with-Rmpi-include=" + context.variable("MPI_INC_DIR").value,
                    "--with-Rmpi-libpath=" + context.variable("MPI_LIB_DIR").value,
                    mpi ? "--with-mpi=" + mpi->root : "", "--with-Rmpi-type=" + rmpi_type(context, family)});
    return {"--configure-args=" + shell_quote(arguments), "Rmpi would take the first MPI that it finds on the system"};
}

Decision rserve_options(Context& /*context*/) {
    return {R"(--configure-vars="LIBS='$LIBS -lpthread'")", "Rserve uses threads, but does not link their library"};
}

void install_xml(Step& step) {
    if (const auto zlib = step.dependency("zlib")) {
        step.set_variable("LIBS", join_words({step.variable("LIBS").value, "-L" + join_path(zlib->root, "lib")}))
            .because("libxml2 needs this zlib, not the system's");
    }
    step.parent();
}

void reticulate_module(Step& step) {
    step.parent();
    if (const auto python = step.dependency("Python")) {
        step.module_variable("RETICULATE_PYTHON", join_path(python->root, "bin/python"))
            .because("reticulate would download a Python of its own");
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("Rmpi", "R's interface to MPI").extends("RPackage").decision("configure_options", rmpi_options);
    plugin.easyblock("Rserve", "R as a server").extends("RPackage").decision("configure_options", rserve_options);
    plugin.easyblock("XML", "R's interface to libxml2").extends("RPackage").step("install", install_xml);
    plugin.easyblock("reticulate", "R's interface to Python").extends("RPackage").step("module", reticulate_module);
}
