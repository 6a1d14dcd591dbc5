#include "cluster/job_helpers.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("real Slurm rebuilds dependents in order, as they were built") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    const std::string low = package(site, "low", {}), top = package(site, "top", {"low"});
    site.succeed({"install", top, "--robot", "--hidden"});
    remove_tree(site.path(top));
    const Ran ran =
        expect(site, {"install", low, "--rebuild", "--with-dependents", "--job", "--job-wait", "--json"}, 0);
    CHECK(states_in(ran) == "low/1 succeeded, top/.1 succeeded");
    CHECK(ran.json()["jobs"].items().at(1)["needs"] == Strings{"low/1"});
    CHECK(read_file(site.installed("top/1/node")).starts_with("n"));
}
