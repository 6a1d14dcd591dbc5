#include <blocksmith/mpi.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/python.hpp>
#include <blocksmith/scientific.hpp>

#include <utility>

using namespace blocksmith;

namespace {

// With a parallel netCDF, importing the package starts MPI.
bool needs_mpi(Context& context) {
    return context.toolchain().options.usempi && !context.toolchain().mpi_cmd_template.empty();
}

std::string on_one_rank(Context& context, const std::string& command) {
    return needs_mpi(context) ? scientific::mpi_command(context, 1, command) : command;
}

void configure(Step& step) {
    for (const auto& [name, variable] : {std::pair{"HDF5", "HDF5_DIR"},
                                         {"Szip", "SZIP_DIR"},
                                         {"netCDF", "NETCDF4_DIR"},
                                         {"libjpeg-turbo", "JPEG_DIR"},
                                         {"cURL", "CURL_DIR"}}) {
        if (const auto library = step.dependency(name))
            step.set_variable(variable, library->root).because("setup.py would look in the system's directories");
    }
}

void test(Step& step) {
    const Value given = step.parameter("runtest");
    if (!given.truthy()) return;
    const std::string own = "cd test && " + on_one_rank(step, python_program(step) + " run_all.py");
    step.set_variable("NO_NET", "1").lasts(Lifetime::step).because("some tests read from servers");
    step.parent({{"runtest", given.is_text() ? given.as_text() : own}, {"testinstall", true}});
    if (needs_mpi(step)) with_mpi_ranks(step, step.action("test"), 1);
}

void sanitycheck(Step& step) {
    step.parent();
    for (const std::string program : {"nc3tonc4", "nc4tonc3", "ncinfo"}) {
        step.expect_file({"bin/" + program});
        Action& help = step.run(on_one_rank(step, program + " --help"));
        if (needs_mpi(step)) with_mpi_ranks(step, help, 1);
    }
}

}  // namespace

BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("netcdf4-python", "netCDF4 for Python, with the recipe's netCDF and HDF5")
        .alias("EB_netcdf4_minus_python")
        .extends("PythonPackage")
        .parameter("modulename", "text|texts|bool", "netCDF4", "What the sanity check imports, or false for nothing")
        .step("configure", configure)
        .step("test", test)
        .step("sanitycheck", sanitycheck);
}
