#include "cluster/job_helpers.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("real Slurm builds an entry that node types share once, and all else on each") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    site.write(
        "nodes.toml",
        "[node-type.a]\nconstraint = 'icelake'\nprefix = 'a'\n[node-type.b]\nconstraint = 'zen4'\nprefix = 'b'\n");
    site.succeed({"cache", "keygen", "key"});
    site.recipe("jdk/1", "easyblock = 'Tarball'\n" + site.archive("jdk-1", {{"data", ""}}) +
                             "sanity_check_paths = { files = ['data'], dirs = [] }");
    const Ran ran = site.succeed({"install", package(site, "app", {"jdk"}), "--robot", "--job", "--job-wait", "--json",
                                  "--job-node-types=nodes.toml", "--build-cache=cache", "--cache-signing-key=key",
                                  "--cache-trusted-keys=key.pub", "--job-polling-interval=0.2"});
    const auto is_restored = [&](const std::string& install) {
        return parse_json(read_file(site.path(install + "/.blocksmith/record.json")))["restored"].truthy();
    };
    CHECK(ran.json()["jobs"].items().at(2)["needs"] == Strings{"jdk/1"});
    CHECK_FALSE(is_restored("a/software/jdk/1"));
    CHECK(is_restored("b/software/jdk/1"));
    CHECK_FALSE(is_restored("b/software/app/1"));
}
