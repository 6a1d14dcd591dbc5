#include "cluster/job_helpers.hpp"

#include <algorithm>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

// Both nodes are this machine, so the GPU type's profile is its own description with a GPU added.
void describe_two_types(const Site& site) {
    Value profile = site.succeed({"host", "--json"}).json();
    profile.set("gpus", List{Dict{{"vendor", "nvidia"}, {"name", "Tesla K80"}, {"compute_capability", "3.7"}}});
    site.write("gpu.json", to_json(profile));
    site.write("nodes.toml", R"([node-type.cpu]
constraint = "icelake"
prefix = "apps/cpu"
cores = 2

[node-type.gpu]
constraint = "zen4"
profile = "gpu.json"
prefix = "apps/gpu"
build_on = "cpu"
)");
}

/// Six tests under CTest, each of which notes its node and job. t2 fails while there is a file `broken`.
std::string tested_package(const Site& site) {
    site.write("step", "#!/bin/sh\ncd " + shell_quote(site.path("")) + R"(
echo $1 $SLURMD_NODENAME $SLURM_JOB_NAME >> ran
[ ! -e apps/gpu/modules/all/app/1.lua ] && { [ $1 != t2 ] || [ ! -e broken ]; }
)");
    const std::string step = site.path("step");
    const std::string sources = site.archive(
        "app-1", {{"CMakeLists.txt", "project(app NONE)\nenable_testing()\nadd_custom_target(x ALL " + step +
                                         " compile)\nforeach(n RANGE 1 6)\nadd_test(t${n} " + step +
                                         " t${n})\nendforeach()\ninstall(FILES CMakeLists.txt DESTINATION bin)\n"}});
    return site.recipe("app/1", "easyblock = 'CMakeMake'\nruntest = true\ninstall_cmd = 'cmake --install .'\n" +
                                    sources + "sanity_check_paths = { files = [], dirs = ['bin'] }\n");
}

Strings take_sorted_runs(const Site& site) {
    Strings lines = split(trim(read_file(site.path("ran"))), '\n');
    remove_tree(site.path("ran"));
    std::sort(lines.begin(), lines.end());
    return lines;
}

const Strings on_gpu_type{"--job", "--job-node-types=nodes.toml", "--job-on=gpu", "--keep-env=SLURM_JOB_NAME"};

Strings joined(Strings one, const Strings& other) {
    one.insert(one.end(), other.begin(), other.end());
    return one;
}

}  // namespace

TEST_CASE("real Slurm builds on one node type and tests in three parts on another, with one report") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    describe_two_types(site);
    site.write("earlier.json", R"({"format": 1, "host": {"name": "old", "cpu": {"arch": "x86_64"}},
        "builds": [{"module": "app/0.9", "name": "app", "status": "success", "tests": {"suites": [{"name": "app",
        "seconds": {"t1": 1, "t2": 1, "t3": 1, "t4": 1, "t5": 5, "t6": 6}}]}}]})");
    site.write("k80.toml",
               "[[rule]]\nid = 'k80'\nwhy = 'It rounds'\nwhen = { gpu.name = '*K80' }\n"
               "then = { known_failures = ['t2'] }\n");
    site.write("broken", "");
    const Strings install = joined({"install", tested_package(site), "--job-test-parts=3", "--test-times=earlier.json",
                                    "--report=report.json", "--json"},
                                   on_gpu_type);

    CHECK(states_in(expect(site, install, 1)) ==
          "app/1 succeeded, app/1 succeeded, app/1 succeeded, app/1 succeeded, app/1 failed");
    CHECK(take_sorted_runs(site) == Strings{"compile n2 app-1-build@gpu", "t1 n1 app-1-tests-3-3@gpu",
                                            "t2 n1 app-1-tests-3-3@gpu", "t3 n1 app-1-tests-3-3@gpu",
                                            "t4 n1 app-1-tests-3-3@gpu", "t5 n1 app-1-tests-2-3@gpu",
                                            "t6 n1 app-1-tests-1-3@gpu"});
    CHECK_FALSE(path_exists(site.path("apps/gpu/modules/all/app/1.lua")));
    CHECK_THAT(slurm.jobs("%j %C").at(0), has("app-1-build@gpu 2"));
    const Value builds = parse_json(read_file(site.path("report.json")))["builds"];
    REQUIRE(builds.items().size() == 1);
    const Value tests = builds.items().at(0)["tests"];
    CHECK(tests["passed"] == 5);
    CHECK(tests["failed"].items().at(0)["test"] == "t2");
    const List ran_on = tests["suites"].items().at(0)["ran_on"].items();
    REQUIRE(ran_on.size() == 3);
    CHECK(ran_on[2]["node"] == "n1");
    CHECK(ran_on[2]["part"] == "3/3");
    CHECK(ran_on[2]["tests"].texts() == Strings{"t1", "t2", "t3", "t4"});
    CHECK_THAT(ran_on[2]["hardware"].as_text(), has(site.succeed({"host", "--json"}).json()["cpu"]["model"].as_text()));

    // The rule is for the hardware of the tests, which the node that builds does not have.
    expect(site, joined(install, {"--resume", "--hooks=k80.toml"}), 0);
    CHECK(take_sorted_runs(site) == Strings{"t2 n1 app-1-tests-1-3@gpu"});
    CHECK(is_file(site.path("apps/gpu/modules/all/app/1.lua")));
    CHECK_THAT(site.succeed({"report", "show", "report.json"}).output,
               has("5 passed, 1 known to fail") && has("ran: 3 tests of app, part 3/3 on n1: "));
    CHECK_THAT(site.shell("zcat apps/gpu/software/app/1/.blocksmith/build.log.gz").output, has("== test-part-2.log"));
}

TEST_CASE("real Slurm queues the stages of a package once, and reports the one that fails") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    describe_two_types(site);
    package(site, "base", {}, "test $SLURMD_NODENAME = n2");
    package(site, "broken", {"base"}, "false");
    const Strings install = joined({"install", package(site, "top", {"broken"}), "--robot"}, on_gpu_type);
    site.shell("scontrol update PartitionName=p State=DOWN");
    expect(site, install, 0);
    CHECK_THAT(expect(site, install, 0).output, has("was queued already"));
    CHECK(slurm.jobs("%j") == split_words("base-1-build@gpu base-1@gpu broken-1-build@gpu broken-1@gpu "
                                          "top-1-build@gpu top-1@gpu"));
    site.shell("scontrol update PartitionName=p State=UP");
    CHECK_THAT(expect(site, {"jobs", "wait", "s1", "--report=report.json"}, 1).output,
               has("it needs broken/1 (build), which failed"));
    CHECK(is_file(site.path("apps/gpu/modules/all/base/1.lua")));
    const List builds = parse_json(read_file(site.path("report.json")))["builds"].items();
    REQUIRE(builds.size() == 3);
    CHECK(builds[1]["error"]["step"] == "postproc");

    site.write("nodes.toml", replace_all(read_file(site.path("nodes.toml")), "gpu.json", "power9") +
                                 "[node-type.zen2]\nconstraint = 'zen2'\nprofile = 'zen2'\nprefix = 'zen2'\n"
                                 "[node-type.old]\nconstraint = 'old'\nprofile = 'broadwell-k80'\nprefix = 'old'\n");
    const auto refusal = [&](const std::string& type, const std::string& builder) {
        return site
            .blocksmith({"install", "base-1.toml", "--job", "--job-node-types=nodes.toml", "--job-on=" + type,
                         "--job-build-on=" + builder})
            .errors;
    };
    CHECK_THAT(refusal("old", "zen2"), has("may not run on broadwell-k80") && has("[other-processor]"));
    CHECK_THAT(refusal("cpu", "zen2"), has("the node type cpu needs a profile"));
    CHECK_THAT(refusal("old", "zen"), has("there is no node type 'zen'"));
}
