#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value package_plan(const std::string& name, const std::string& version, const std::string& dependencies = "",
                   const std::string& rest = "toolchain = 'GCC/12.3.0'") {
    return plan_of("name = '" + name + "'\nversion = '" + version + "'\ndependencies = ['Python/3.11.3', " +
                   dependencies + "]\n" + rest);
}

}  // namespace

TEST_CASE("netcdf4-python finds its libraries, and is tested offline on a trial install") {
    const Value serial = package_plan("netcdf4-python", "1.6.4", "'netCDF/4.9.2'");
    CHECK_THAT(fields_in(serial, "set_variable", "name"), has("NETCDF4_DIR") && has("NO_NET") && !has("HDF5_DIR"));
    CHECK_THAT(commands_in(serial, "test"), has("/testinstall ") && has("python run_all.py") && !has("mpirun"));
    CHECK_THAT(commands_in(serial, "sanitycheck"), has("import netCDF4") && has("ncinfo --help"));
    const Value parallel =
        package_plan("netcdf4-python", "1.6.4", "", "toolchain = 'gompi/2023a'\ntoolchainopts = {usempi = true}");
    CHECK_THAT(commands_in(parallel, "test"), has("cd test && mpirun -n 1 "));
    CHECK_THAT(commands_in(parallel, "sanitycheck"), has("mpirun -n 1 ncinfo --help"));
}

TEST_CASE("wxPython builds wxWidgets unless that is a dependency") {
    const Value own = package_plan("wxPython", "4.2.1");
    CHECK_THAT(commands_in(own, "build"), has("--jobs=4 -v build_wx build_py"));
    CHECK_THAT(commands_in(own, "install"), has("bdist_wheel\n") && has("-m pip install") && has("ln -sf"));
    CHECK_THAT(fields_in(own, "expect_file", "any"), has("wx/libwx_baseu-3.2.so"));
    const Value shared = package_plan("wxPython", "4.2.1", "'wxWidgets/3.2.2.1'");
    CHECK_THAT(commands_in(shared, "build"), has("--use_syswx -v build_py"));
    CHECK_THAT(to_json(shared["steps"]), !has("libwx"));
}

TEST_CASE("TensorRT's archive is copied, and its wheels for the recipe's Python installed") {
    const Value recent = package_plan("TensorRT", "10.7.0", "", "sources = ['TensorRT.tar.gz']");
    CHECK_THAT(fields_in(recent, "copy", "to"), has("/p/software/TensorRT/10.7.0"));
    CHECK_THAT(commands_in(recent, "install"), has(" python/tensorrt-*-cp311-*.whl") && !has("uff"));
    CHECK_THAT(commands_in(package_plan("TensorRT", "8.6.1"), "install"), has(" uff/uff-*.whl"));
    CHECK(contains(findings_in(plan_of("name = 'TensorRT'\nversion = '10.7.0'")), "error missing-dependency"));
}

TEST_CASE("EasyBuild's three parts are installed in order, for the Python that installs them") {
    const Value plan = plan_of("easyblock = 'EB_EasyBuildMeta'\nname = 'EasyBuild'\nversion = '5.2.0'");
    CHECK_THAT(fields_in(plan, "change_directory", "path"),
               has("/easybuild-framework-5.2.0\n") && has("/easybuild-easyconfigs-5.2.0"));
    CHECK(split(commands_in(plan, "install"), '\n').size() == 3);
    CHECK_THAT(plan["modulefile"].as_text(), has("EB_INSTALLPYTHON"));
    CHECK_THAT(commands_in(plan, "sanitycheck"), has("eb --version"));
}
