#include "cluster/job_helpers.hpp"
#include "support/forge_stand_in.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

constexpr const char* node_types = R"([node-type.zen4]
constraint = "zen4"
profile = "zen4-h100"
prefix = "apps/zen4"
cores = 2
gpus = 1

[node-type.icelake]
partition = "p"
constraint = "icelake"
prefix = "apps/ice lake"
memory = "1G"
)";

}  // namespace

TEST_CASE("real Slurm builds a diamond into the prefix of each node type") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    site.write("nodes.toml", node_types);
    package(site, "base", {});
    package(site, "left", {"base"});
    package(site, "right", {"base"});
    package(site, "top", {"left", "right"});
    site.write("stack.yml", "easyconfigs:\n- top-1\n- right-1:\n    options: {job-cores: 3, job-max-walltime: 0.5}\n");
    const std::string output = R"(it's "100%j" $HOME)";
    const Strings install{"install",
                          "stack.yml",
                          "--robot",
                          "--job",
                          "--job-node-types=nodes.toml",
                          "--waive=other-processor",
                          "--job-output-dir=" + output,
                          "--job-sbatch-arg=--mail-user=a b;c"};
    expect(site, install, 0);
    CHECK_THAT(expect(site, {"jobs", "wait", "--report=matrix.json"}, 0).output,
               has("s1: 8 succeeded") && has("4 recipes on 2 hosts: 8 ok"));

    for (const std::string name : {"base", "left", "right", "top"}) {
        CHECK(read_file(site.path("apps/zen4/software/" + name + "/1/node")).starts_with("n1 "));
        CHECK(read_file(site.path("apps/ice lake/software/" + name + "/1/node")).starts_with("n2 "));
    }
    CHECK(read_file(site.path("apps/zen4/software/base/1/node")) == "n1 2\n");
    CHECK(site.shell("module use \"$PWD/apps/ice lake/modules/all\"; module load top/1; cat \"$EBROOTBASE/node\"")
              .output == "n2 1\n");
    const Strings jobs = slurm.jobs("%j %C %l %m %b");
    CHECK_THAT(jobs.at(0), has("base-1@zen4 2 1-00:00:00") && has("gpu:1"));
    CHECK_THAT(jobs.at(6), has("right-1@icelake 3 30:00 1G"));
    CHECK_THAT(read_file(site.path(output + "/top-1@zen4-4.out")), has("installed top/1"));
    CHECK_THAT(read_file(site.path("matrix.json")), has("icelake"));
    // The profile served only the plan.
    const Value report = parse_json(read_file(site.path("home/.local/state/blocksmith/jobs/s1/reports/zen4.json")));
    CHECK(report["host"]["origin"] == "detected");

    CHECK_THAT(expect(site, install, 0).output, has("s2: nothing to do"));
    CHECK(slurm.jobs("%i").size() == 8);
}

TEST_CASE("real Slurm cancels only the dependents of a failed job and is not needed to say so") {
    NEEDS_SLURM();
    Site site;
    SlurmCluster slurm(site);
    package(site, "broken", {}, until_file(site, "go") + " && test -e " + site.path("mended"));
    package(site, "user", {"broken"});
    package(site, "other", {});
    const Strings install{"install", package(site, "top", {"user", "other"}), "--robot", "--job", "--json"};
    expect(site, install, 0);
    site.write("go", "");
    slurm.await("[ -z \"$(squeue -h)\" ]");
    CHECK(slurm.jobs("%j %T") ==
          Strings{"broken-1 FAILED", "user-1 CANCELLED", "other-1 COMPLETED", "top-1 CANCELLED"});

    slurm.restart("", true);
    REQUIRE(site.shell("sbatch --hold --wrap=true").output == "Submitted batch job 1\n");
    const Ran waited = expect(site, {"jobs", "wait", "--json", "--report=report.json"}, 1);
    CHECK(states_in(waited) == "broken/1 failed, user/1 skipped, other/1 succeeded, top/1 skipped");
    CHECK(waited.json()["jobs"].items().at(3)["why"] == "it needs broken/1, which failed");
    CHECK(parse_json(read_file(site.path("report.json")))["builds"].items().size() == 4);
    expect(site, {"jobs", "cancel"}, 0);
    CHECK(slurm.jobs("%j %T") == Strings{"wrap PENDING"});

    site.write("mended", "");
    expect(site, install, 0);
    CHECK(states_in(expect(site, {"jobs", "wait", "--json"}, 0)) ==
          "broken/1 succeeded, user/1 succeeded, top/1 succeeded");
    CHECK(expect(site, {"jobs", "list", "--json"}, 0).json()["submissions"].items().size() == 2);
    CHECK(expect(site, {"jobs", "clear"}, 0).output == "cleared s1, s2\n");
}

TEST_CASE("real Slurm at its limit of jobs takes the rest from a second submission") {
    NEEDS_SLURM();
    Site site;
    SlurmCluster slurm(site, "MaxJobCount=3");  // Slurm 22.05 stops one short of it
    site.shell("scontrol update PartitionName=p State=DOWN");
    package(site, "a", {}, until_file(site, "go"));
    package(site, "b", {"a"});
    package(site, "c", {"b"});
    const Strings install{"install", package(site, "d", {"c"}), "--robot", "--job", "--json"};
    const Ran refused = expect(site, install, 1);
    CHECK(states_in(refused) == "a/1 pending, b/1 pending, c/1 unsubmitted, d/1 unsubmitted");
    CHECK_THAT(refused.errors,
               has("2 of 4 jobs were not submitted") && has("MaxJobCount") && has("adds only the rest"));

    slurm.restart("", false);
    expect(site, install, 0);
    expect(site, install, 0);
    CHECK(slurm.jobs("%j") == Strings{"a-1", "b-1", "c-1", "d-1"});
    CHECK_THAT(slurm.jobs("%E").at(2), has("afterok:2"));
    // Another user's state folder knows nothing of these jobs.
    Strings elsewhere = install;
    elsewhere.emplace_back("--job-state-dir=elsewhere");
    CHECK(expect(site, elsewhere, 0).json()["jobs"].items().at(3)["was_queued"] == true);
    site.write("go", "");
    CHECK_THAT(expect(site, {"jobs", "wait"}, 0).output, has("s3: 4 succeeded"));
    CHECK_THAT(expect(site, {"jobs", "wait", "--job-state-dir=elsewhere"}, 0).output, has("s1: 4 succeeded"));
    CHECK(is_file(site.module_file("d/1")));
}

TEST_CASE("real Slurm jobs can be cancelled or throttled and build only what was planned") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    package(site, "slow", {}, "touch " + site.path("begun") + " && " + until_file(site, "go"));
    const Strings install{"install", package(site, "top", {"slow"}), "--robot", "--job", "--json"};
    expect(site, install, 0);
    slurm.await("test -e begun");
    CHECK(states_in(expect(site, {"jobs", "--json"}, 0)) == "slow/1 running, top/1 pending");
    expect(site, {"jobs", "cancel"}, 0);
    CHECK(states_in(expect(site, {"jobs", "wait", "--json"}, 1)) == "slow/1 cancelled, top/1 cancelled");
    CHECK_FALSE(is_file(site.module_file("slow/1")));

    expect(site, install, 0);
    package(site, "top", {"slow"}, "echo edited");
    site.write("go", "");
    CHECK_THAT(expect(site, {"jobs", "wait"}, 1).output, has("top-1.toml was edited after the job was submitted"));

    const Ran throttled = expect(site,
                                 {"install", "top-1.toml", package(site, "extra", {"top"}), "--job", "--job-wait",
                                  "--job-max-jobs=1", "--http-header-fields-urlpat=example::X-Key: hunter2hunter2"},
                                 0);
    CHECK_THAT(throttled.all(), has("the rest is submitted as there is room") && has("2 succeeded"));
    CHECK(site.shell("grep -r hunter2 home *.out").output.empty());

    const Ran refused = expect(site, {"install", "top-1.toml", "--rebuild", "--job", "--job-partition=none"}, 1);
    CHECK_THAT(refused.errors, has("invalid partition") && has("fix that"));
}

TEST_CASE("real Slurm tests a pull request on each node type without the token") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    ForgeStandIn forge;
    site.environment["GITHUB_TOKEN"] = "token-of-tester";
    site.environment["TMPDIR"] = site.path("home");
    site.environment["XDG_CACHE_HOME"] = site.path("cache");
    site.write("nodes.toml", node_types);
    site.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n");
    package(site, "solver", {}, "test $SLURMD_NODENAME = n1");
    package(site, "tool", {});
    const Strings commits =
        split_words(site.shell(R"(set -e; git init -q --bare origin.git; git clone -q origin.git work
        cd work; git commit -q --allow-empty -m base; git push -q origin HEAD:refs/heads/main
        mv ../solver-1.toml ../tool-1.toml .; git add .; git commit -qm new; git push -q origin HEAD:refs/pull/12/head
        git rev-parse HEAD HEAD^; scontrol update PartitionName=p State=DOWN)")
                        .output);
    REQUIRE(commits.size() == 2);
    forge.edit([&](auto& state) {
        state.repository = site.path("origin.git");
        state.pulls[12] = commits;
    });
    const std::string api = "--github-api-url=" + forge.api_url("github");
    site.write("stack.yml", "easyconfigs:\n- tool-1.toml:\n    options:\n      from-pr: 12\n");
    expect(site, {"install", "stack.yml", "--job", "--repo=site/recipes", api}, 0);
    site.write("wrap", "#!/bin/sh\nenv >> " + site.path("seen") + "\nexec \"$@\"\n");
    Strings test =
        split_words("test-pr 12 --job --job-node-types=nodes.toml --repo=site/recipes --waive=other-processor");
    test.push_back(api);
    test.push_back("--job-command=" + site.path("wrap") + " " + shell_quote(build_path("bin/blocksmith")));
    expect(site, test, 0);
    test.push_back("--job-state-dir=" + site.path("other-state"));
    CHECK_THAT(expect(site, test, 0).output, has("was queued already"));

    const std::size_t requests = forge.requests().size();
    site.shell("rm -rf cache origin.git; scontrol update PartitionName=p State=UP");
    expect(site, {"jobs", "wait", "s1"}, 0);
    CHECK(is_file(site.module_file("tool/1")));
    CHECK_THAT(expect(site, {"jobs", "wait"}, 1).output, has("2 recipes on 2 hosts: 3 ok, 1 failed"));
    CHECK(forge.requests().size() == requests);
    CHECK_THAT(read_file(site.path("seen")), has("SLURM_JOB_ID") && !has("token-of"));
    CHECK(site.shell("grep -r token-of home").output.empty());

    expect(site, {"jobs", "wait", "--upload-test-report", api}, 1);
    const auto comments = forge.state().comments;
    REQUIRE(comments.size() == 2);
    CHECK_THAT(comments[0].body, has("zen4") && has("Build succeeded for 2 out of 2") && has(commits[0]));
    CHECK_THAT(comments[1].body, has("icelake") && has("Build succeeded for 1 out of 2"));
}

TEST_CASE("real Slurm gets no job if a check fails on any node type") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    const std::string good = package(site, "good", {});
    const std::string bad = site.recipe("bad/1", "easyblock = 'Bundle'\ndependancies = []");
    CHECK_THAT(expect(site, {"install", good, bad, "--job"}, 2).errors,
               has("dependancies") && has("nothing was submitted"));
    site.write("nodes.toml", "[node-type.a]\npartition = 'p'\n[node-type.b]\npartition = 'p'\n");
    CHECK_THAT(expect(site, {"install", good, "--job", "--job-node-types=nodes.toml"}, 2).errors,
               has("a and b would both install into"));
    CHECK(slurm.jobs("%i").empty());
}

TEST_CASE("real Slurm gets no job if easyblocks are missing or a needed package stops") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    CHECK_THAT(
        expect(site, {"install", "--job", site.recipe("odd/1", ""), site.recipe("rare/1", "easyblock = 'Rare'")}, 2)
            .errors,
        has("2 easyblocks that Blocksmith lacks") && has("EB_odd: odd/1") && has("Rare: rare/1"));
    const std::string base = package(site, "base", {});
    CHECK_THAT(expect(site, {"install", "--job", "--stop=build", base, package(site, "top", {"base"})}, 2).errors,
               has("top/1 needs base/1, which stops after the step build"));
    CHECK(slurm.jobs("%i").empty());
}

TEST_CASE("real Slurm jobs stop and resume") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    package(site, "base", {}, "echo base >> " + site.path("ran"));
    const std::string top = package(site, "top", {"base"}, "echo top >> " + site.path("ran"));
    CHECK_THAT(expect(site, {"install", top, "--robot", "--job", "--job-wait", "--stop=postproc"}, 0).output,
               has("not installed, but stopped after the step postproc"));
    CHECK_FALSE(is_file(site.module_file("top/1")));
    expect(site, {"install", top, "--job", "--job-wait", "--resume"}, 0);
    CHECK(is_file(site.module_file("top/1")));
    CHECK(read_file(site.path("ran")) == "base\ntop\n");

    // A queued job that stops or only checks does not stand for one that builds.
    site.shell("scontrol update PartitionName=p State=DOWN");
    for (const char* option : {"--stop=build", "--sanity-check-only", "--rebuild", "--rebuild"})
        expect(site, {"install", top, "--job", "--rebuild", option}, 0);
    CHECK(slurm.jobs("%i").size() == 6);
}

TEST_CASE("real Slurm builds a hierarchy from tried recipes for the eb command") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    const auto easyconfig = [&](const std::string& name, const std::string& version, const std::string& gcc,
                                const std::string& rest) {
        site.write(name + "-" + version + (gcc.empty() ? "" : "-GCCcore-" + gcc) + ".eb",
                   "easyblock = 'Bundle'\nname = '" + name + "'\nversion = '" + version +
                       "'\nhomepage = 'https://example.org'\ndescription = 'A test'\ntoolchain = " +
                       (gcc.empty() ? "SYSTEM" : "{'name': 'GCCcore', 'version': '" + gcc + "'}") + "\n" + rest);
    };
    for (const char* version : {"12", "13"}) easyconfig("GCCcore", version, "", "moduleclass = 'compiler'");
    easyconfig("lib", "1", "12", "");
    easyconfig("app", "1", "12", "dependencies = [('lib', '1')]\npostinstallcmds = ['test -d $EBROOTLIB/.blocksmith']");
    const Ran ran = site.shell("ln -s " + shell_quote(build_path("bin/blocksmith")) +
                               " eb && ./eb app-1-GCCcore-12.eb --robot=. --prefix=prefix --job --job-cores=1 "
                               "--try-toolchain-version=13 --module-naming-scheme=HierarchicalMNS --hide-deps=lib");
    INFO(ran.all());
    REQUIRE(ran.status == 0);
    CHECK(states_in(expect(site, {"jobs", "wait", "--json"}, 0)) ==
          "Core/GCCcore/13 succeeded, Compiler/GCCcore/13/lib/.1 succeeded, Compiler/GCCcore/13/app/1 succeeded");
    CHECK(is_file(site.module_file("Compiler/GCCcore/13/app/1")));
}

TEST_CASE("real Slurm jobs hand a package to a stand-in for EasyBuild") {
    NEEDS_SLURM();
    Site site;
    const SlurmCluster slurm(site);
    site.write("stand-in", "#!/bin/sh\nmkdir -p " + site.installed("odd/1") + " " +
                               parent_path(site.module_file("odd/1")) +
                               "\necho \"setenv('ODD', '$BLOCKSMITH_WORKER')\" > " + site.module_file("odd/1"));
    site.write("odd-1.eb", "name = 'odd'\nversion = '1'\nhomepage = 'h'\ndescription = 'd'\ntoolchain = SYSTEM\n");
    const Ran ran = expect(site,
                           {"install", package(site, "top", {"odd"}, "test -n \"$ODD\""), "--robot", "--job",
                            "--job-wait", "--fallback-to-easybuild", "--easybuild-command=./stand-in",
                            "--step-time-limit=1h", "--waive=limit-not-applied"},
                           0);
    CHECK_THAT(ran.all(), has("2 succeeded") && has("limit-not-applied"));
}
