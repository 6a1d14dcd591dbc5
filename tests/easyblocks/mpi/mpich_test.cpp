#include "easyblocks/fields_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Value mpich(const std::string& version, const std::string& rest) {
    return plan_of("name = 'MPICH'\ntoolchain = 'GCCcore/13.3.0'\nversion = '" + version + "'\n" + rest);
}

}  // namespace

TEST_CASE("MPICH takes UCX for its device and keeps the toolchain's flags out of its wrappers") {
    const Value plan = mpich("4.3.0", "dependencies = ['UCX/1.18']\nmpi_abi = true\nconfigopts = '--disable-static'");
    CHECK_THAT(commands_in(plan, "configure"), has("--with-ucx=/p/software/UCX/1.18") && has("--without-hwloc") &&
                                                   has("--enable-mpi-abi") && has("--with-device=ch4:ucx") &&
                                                   has("--enable-error-checking=no") && !has("--enable-static"));
    CHECK_THAT(fields_in(plan, "set_variable", "name"), has("MPICHLIB_CFLAGS\n"));
    CHECK_THAT(fields_in(plan, "unset_variable", "name"), has("\nFFLAGS\n") && has("\nF90\n"));
    CHECK_THAT(fields_in(plan, "probe", "name"), has("MPI ring"));

    const Value old = mpich("3.4.2", "debug = true\ndependencies = ['hwloc/2']");
    CHECK_THAT(commands_in(old, "configure"), has("--enable-fast=none --with-hwloc-prefix="));
    CHECK_THAT(fields_in(old, "unset_variable", "name"), !has("\nFFLAGS\n"));
    CHECK(findings_in(mpich("4.2.1", "mpi_abi = true")) == Strings{"error unsupported-parameter"});
    CHECK(findings_in(mpich("4.2.1", "device = 'ch3'\ndependencies = ['UCX/1']")) ==
          Strings{"error conflicting-parameters"});
}
