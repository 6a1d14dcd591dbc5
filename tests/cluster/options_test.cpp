#include "cluster/options.hpp"
#include "cluster/node_types.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Settings settings_of(const Dict& values) {
    Settings settings("/home/u");
    for (const auto& [name, value] : values) settings.assign(setting_named(name), value.as_text(), "command line");
    return settings;
}

std::string options_for(const Dict& values) {
    return join(cluster::resource_options(settings_of(values)), " ");
}

}  // namespace

TEST_CASE("job settings become options of sbatch") {
    CHECK(options_for({}) == "--nodes=1 --time=1440");
    CHECK_THAT(options_for({{"parallel", "8"}, {"job-max-walltime", "1.5"}}), has("--time=90 --ntasks=8"));
    CHECK_THAT(options_for({{"parallel", "8"}, {"job-sbatch-arg", "--cpus-per-task=8"}}), !has("--ntasks"));
    CHECK_THAT(options_for({{"job-gpus", "a100:2"}, {"job-max-walltime", "2-00:00:00"}, {"job-constraint", "a&b"}}),
               has("--time=2-00:00:00 --gres=gpu:a100:2 --constraint=a&b"));
}

TEST_CASE("wrong job settings are refused by name") {
    for (const Entry& wrong : Dict{{"job-max-walltime", "0"},
                                   {"job-memory", "lots"},
                                   {"job-gpus", "a b"},
                                   {"job-sbatch-arg", "-A apps"},
                                   {"job-backend", "GC3Pie"},
                                   {"job-deps-type", "never"},
                                   {"job-polling-interval", "0"}}) {
        const Error error = error_of([&] {
            options_for({wrong});
            cluster::policy_from(settings_of({wrong}));
        });
        CHECK_THAT(error.message, has("--" + wrong.key + " must be"));
    }
    CHECK_THAT(error_of([] {
                   options_for({{"job-sbatch-arg", "--dependency=singleton"}});
               }).message,
               has("--dependency"));
}

TEST_CASE("a node type has its own places and none of the others' modules") {
    const Settings run = settings_of({{"job-node-types", source_path("configs/cluster/nodes.toml")},
                                      {"prefix", "/apps/login"},
                                      {"installpath", "/apps/login/install"},
                                      {"job-sbatch-arg", "--account=apps"},
                                      {"job-on", "a100"}});
    const std::vector<cluster::NodeType> types = cluster::node_types_of(run);
    REQUIRE(types.size() == 1);
    const Settings own = settings_on(types[0], run);
    CHECK(own.software_path() == "/apps/a100/software");
    CHECK(own.source_paths() == Strings{"/apps/login/sources"});
    CHECK(own[setting::job_sbatch_arg] == Strings{"--account=apps", "--qos=build"});
    const Environment environment = environment_on(
        types[0], {{"MODULEPATH", "/apps/login/install/modules/all:/apps/zen2/modules/all/Core:/opt/vendor"}});
    CHECK(value_of(environment, "MODULEPATH") == "/opt/vendor");
}

TEST_CASE("mistakes in node types have a place") {
    const TemporaryDirectory folder;
    const auto refusal_of = [&](const std::string& text) {
        write_file(folder / "n.toml", text);
        return error_of([&] { cluster::node_types_of(settings_of({{"job-node-types", folder / "n.toml"}})); }).render();
    };
    const std::string start = "[node-type.a]\npartition = 'p'\n";
    CHECK_THAT(refusal_of(start + "memroy = '1G'"), has("n.toml:3:1") && has("did you mean 'memory'"));
    CHECK_THAT(refusal_of(start + "cores = 0"), has("n.toml:3:9"));
    CHECK_THAT(refusal_of(start + "walltime = 'long'"), has("n.toml:3") && has("--job-max-walltime must be"));
    CHECK_THAT(refusal_of(start + "settings.from-pr = 1"),
               has("n.toml:3") && has("cannot be set for a single node type"));
    CHECK_THAT(refusal_of("[node-type.a]\ncores = 1"), has("needs a partition or a constraint"));
}
