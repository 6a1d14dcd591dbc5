#include "cluster/job_helpers.hpp"

#include <utility>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

void hold_jobs(const Site& site) {
    REQUIRE(site.shell("scontrol update PartitionName=p State=DOWN").status == 0);
}

void release_jobs(const Site& site) {
    REQUIRE(site.shell("scontrol update PartitionName=p State=UP").status == 0);
}

std::string rule_that_sets(const std::string& value) {
    return "[[rule]]\nid = '" + value + "'\nwhy = 'A test'\nwhen.name = 'app'\nthen.environment.CHOICE = '" + value +
           "'\n";
}

}  // namespace

TEST_CASE("real Slurm gives MPI a slot for each core of a job") {
    NEEDS_SLURM("mpirun");
    Site site;
    const SlurmCluster slurm(site);
    const std::string recipe = site.recipe(
        "app/1",
        "easyblock = 'Bundle'\npostinstallcmds = ['echo %(parallel)s > %(installdir)s/cores']\n"
        "sanity_check_commands = ['mpirun --allow-run-as-root --mca oob_tcp_if_include lo --bind-to none -n 2 true']");
    expect(site, {"install", recipe, "--job", "--job-wait", "--job-cores=2"}, 0);
    CHECK(read_file(site.installed("app/1/cores")) == "2\n");
}

TEST_CASE("real Slurm jobs are followed although the site edits their comments and names") {
    NEEDS_SLURM();
    Site site;
    SlurmCluster slurm(site);
    write_file(parent_path(site.environment["SLURM_CONF"]) + "/job_submit.lua",
               "function slurm_job_submit(job) job.comment = 'project=7'; job.name = 'a|b'; return slurm.SUCCESS end\n"
               "function slurm_job_modify() return slurm.SUCCESS end\n");
    slurm.restart("JobSubmitPlugins=lua", true);
    hold_jobs(site);
    const Strings install{"install", package(site, "app", {}), "--job", "--json"};
    expect(site, install, 0);
    REQUIRE(slurm.jobs("%k") == Strings{"project=7"});
    CHECK(states_in(expect(site, {"jobs", "--json"}, 0)) == "app/1 pending");
    CHECK(expect(site, install, 0).json()["jobs"].items().at(0)["was_queued"] == true);
    expect(site, {"jobs", "cancel"}, 0);
    CHECK(slurm.jobs("%T") == Strings{"CANCELLED"});
}

TEST_CASE("real Slurm jobs are not given up on a second cluster that cannot see them") {
    NEEDS_SLURM();
    Site site;
    SlurmCluster slurm(site);
    hold_jobs(site);
    expect(site, {"install", package(site, "app", {}), "--job"}, 0);
    const std::string first = std::exchange(site.environment["SLURM_CONF"], slurm.start_other(""));
    for (const char* action : {"status", "cancel"})
        CHECK_THAT(expect(site, {"jobs", action}, 1).errors, has("the cluster test"));
    CHECK_THAT(expect(site, {"jobs", "list"}, 0).all(), has("1 pending") && has("as it was last seen"));
    CHECK(expect(site, {"jobs", "clear"}, 0).output == "no submission has ended\n");
    site.environment["SLURM_CONF"] = first;
    CHECK(states_in(expect(site, {"jobs", "--json"}, 0)) == "app/1 pending");
}

TEST_CASE("real Slurm takes jobs for another cluster with --clusters or in a federation") {
    NEEDS_SLURM("slurmdbd", "mariadbd");
    Site site;
    SlurmCluster slurm(site);
    const std::string accounting = slurm.start_accounting();
    slurm.restart(accounting, true);
    const std::string other = "export SLURM_CONF=" + slurm.start_other(accounting) + "; ";
    slurm.await("squeue --clusters=other");
    const auto on_cluster = [&](const std::string& name, const Strings& needs, const std::string& command = "true") {
        return package(site, name, needs, command + " && echo $SLURM_CLUSTER_NAME > %(installdir)s/cluster");
    };
    on_cluster("base", {}, until_file(site, "go"));
    const Strings install{"install", on_cluster("top", {"base"}),        "--robot", "--job",
                          "--json",  "--job-sbatch-arg=--clusters=other"};
    // The same ids, on this cluster.
    REQUIRE(site.shell("sbatch --hold --wrap=true && sbatch --hold --wrap=true").status == 0);
    CHECK(expect(site, install, 0).json()["jobs"].items().at(0)["cluster"] == "other");
    expect(site, {"jobs", "cancel"}, 0);
    CHECK(states_in(expect(site, {"jobs", "wait", "--json"}, 1)) == "base/1 cancelled, top/1 cancelled");
    CHECK(site.shell(other + "squeue -h -t all -o %T").output == "CANCELLED\nCANCELLED\n");
    CHECK(slurm.jobs("%T") == Strings{"PENDING", "PENDING"});

    site.write("go", "");
    on_cluster("here", {"top"});
    site.write("stack.yml", "easyconfigs:\n- top-1\n- here-1:\n    options: {job-sbatch-arg: --clusters=test}\n");
    site.environment["SLURM_CLUSTERS"] = "other";
    expect(site, {"install", "stack.yml", "--robot", "--job", "--job-wait"}, 0);
    CHECK(read_file(site.installed("top/1/cluster")) == "other\n");
    CHECK(read_file(site.installed("here/1/cluster")) == "test\n");
    CHECK_THAT(expect(site, {"install", "top-1.toml", "--job", "--job-sbatch-arg=--clusters=test,other"}, 2).errors,
               has("jobs need one cluster"));
    site.environment.erase("SLURM_CLUSTERS");

    // In a federation the other cluster takes a job that this one cannot start, and this one calls it REVOKED.
    REQUIRE(site.shell("sacctmgr -i add federation both clusters=test,other").status == 0);
    slurm.await("[ \"$(scontrol show federation | grep -c 'Yes/Yes Synced:Yes')\" = 1 ]");
    hold_jobs(site);
    expect(
        site,
        {"install", on_cluster("moved", {}, "touch " + site.path("begun") + "; " + until_file(site, "end")), "--job"},
        0);
    slurm.await("test -e begun");
    CHECK(states_in(expect(site, {"jobs", "--json"}, 0)) == "moved/1 running");
    site.write("end", "");
    expect(site, {"jobs", "wait"}, 0);
    CHECK(read_file(site.installed("moved/1/cluster")) == "other\n");
}

TEST_CASE("real Slurm jobs build with the rules that they were submitted with") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    hold_jobs(site);
    site.write("rules/a.toml", rule_that_sets("submitted"));
    const Strings install{"install", package(site, "app", {}, "echo $CHOICE > %(installdir)s/choice"), "--job",
                          "--hooks=rules"};
    expect(site, install, 0);
    site.write("rules/a.toml", "");
    site.write("rules/b.toml", rule_that_sets("later"));
    const Ran again = site.blocksmith(install);
    CHECK_THAT(again.errors, has("[queued-otherwise]"));
    CHECK(slurm.jobs("%i").size() == 1);
    release_jobs(site);
    expect(site, {"jobs", "wait"}, 0);
    CHECK(read_file(site.installed("app/1/choice")) == "submitted\n");
}

TEST_CASE("real Slurm jobs refuse what has changed since they were submitted") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    hold_jobs(site);
    site.write("rules/hook", "#!/bin/sh\n");
    site.write("rules/a.toml",
               "[[script]]\nid = 'mine'\nwhy = 'A test'\nwhen.name = 'ruled'\nsteps = ['install']\n"
               "command = './hook'\n");
    site.write("external.cfg", "[vendor]\nname = A\n");
    site.write("nodes.toml", "[node-type.old]\npartition = 'p'\nprofile = 'power9'\nprefix = 'old'\n");
    expect(site, {"install", package(site, "ruled", {}), package(site, "free", {}), "--job", "--hooks=rules"}, 0);
    expect(site, {"install", package(site, "app", {}), "--job", "--external-modules-metadata=external.cfg"}, 0);
    expect(site, {"install", "app-1.toml", "--job", "--job-node-types=nodes.toml"}, 0);
    site.write("rules/hook", "#!/bin/sh\ntrue\n");
    site.write("external.cfg", "[vendor]\nname = B\n");
    release_jobs(site);
    const Ran ruled = expect(site, {"jobs", "wait", "s1", "--json"}, 1);
    CHECK(states_in(ruled) == "ruled/1 failed, free/1 succeeded");
    CHECK_THAT(ruled.output, has("the rule mine") && has("[changed-since-submission]"));
    CHECK_THAT(expect(site, {"jobs", "wait", "s2"}, 1).output, has("external.cfg was edited"));
    CHECK_THAT(expect(site, {"jobs", "wait", "s3"}, 1).output, has("[other-processor]"));
}
