#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("jobs times threads stays within the budget") {
    const Site site;
    const auto threads = [&](const std::string& rest, const char* step) {
        const Value plan = site.explain(site.recipe("a/1", "easyblock = 'ConfigureMake'\n" + rest),
                                        {"--parallel=8", "--host=broadwell-k80"});
        const Value action = first_command(plan, step);
        CHECK(action["env"]["OPENBLAS_NUM_THREADS"] == action["env"]["OMP_NUM_THREADS"]);
        return action["command"].as_text() + " x " + action["env"]["OMP_NUM_THREADS"].as_text();
    };
    CHECK(threads("", "build") == "make -j 8 x 1");
    CHECK(threads("maxparallel = 3", "build") == "make -j 3 x 1");
    CHECK(threads("memory_per_job_mib = 60000", "build") == "make -j 2 x 1");
    CHECK(threads("runtest = 'check'", "test") == "make check x 8");
    CHECK(threads("runtest = 'check -j%(parallel)s'", "test") == "make check -j8 x 1");
    CHECK(threads("runtest = 'check'\npretestopts = 'export MAKEFLAGS=-j4 &&'", "test").ends_with(" x 2"));
    CHECK(threads("test_cmd = 'CTEST_PARALLEL_LEVEL=8 ctest'", "test").ends_with(" x 1"));
    CHECK(threads("runtest = 'check -j'", "test") == "make check -j x 1");
    CHECK(threads("test_cmd = 'pytest -n 4'", "test") == "pytest -n 4 x 2");
    CHECK(threads("test_cmd = 'mpirun -np 3 ./t'", "test") == "mpirun -np 3 ./t x 2");
    CHECK(findings_in(site.explain(site.recipe("a/1", "easyblock = 'ConfigureMake'\nbuildopts = '-j 64'"),
                                   {"--parallel=8"})) == Strings{"warning oversubscribed"});
}

TEST_CASE("a stated memory for each job replaces the guess") {
    const Site site;
    site.write("small.toml", replace_all(read_file(source_path("configs/hosts/broadwell-k80.toml")),
                                         "memory_mib = 128000", "memory_mib = 2048"));
    const auto build = [&](const std::string& rest) {
        const std::string recipe = site.recipe("a/1", "easyblock = 'ConfigureMake'\n" + rest);
        return commands_in(site.explain(recipe, {"--host=small.toml"}), "build");
    };
    CHECK(build("") == "make -j 4");
    CHECK(build("memory_per_job_mib = 128") == "make -j 16");
}

TEST_CASE("a test sees the limits and not the user's own") {
    Site site;
    site.environment["OMP_NUM_THREADS"] = "64";
    site.succeed(
        {"install", "--parallel=2",
         site.recipe("hello/1.0", site.c_package("hello", "1.0") + "test_cmd = 'env > " + site.path("seen") + "'")});
    CHECK_THAT(read_file(site.path("seen")),
               has("OMP_NUM_THREADS=2\n") && has("MKL_NUM_THREADS=2\n") && has("TF_NUM_INTEROP_THREADS=1\n"));
}

TEST_CASE("a CUDA build without a GPU is never a plain success") {
    Site site;
    site.environment["CUDA_VISIBLE_DEVICES"] = site.environment["ROCR_VISIBLE_DEVICES"] = "";
    site.recipe("CUDA/12.1", "easyblock = 'Bundle'\ndescription = 'A stand-in'");
    const Ran ran = site.succeed(
        {"install", "--robot",
         site.recipe("hello/1.0", site.c_package("hello", "1.0") + "runtest = 'check'\ndependencies = ['CUDA/12.1']")});
    CHECK_THAT(ran.output, has("not run") && has("GPU tests"));
}

TEST_CASE("a module limits threads to the task's share and leaves the user's values alone") {
    const Site site;
    site.succeed({"install", site.recipe("a/1", "easyblock = 'Bundle'\nmodule_thread_limits = true"),
                  site.recipe("b/1", "easyblock = 'Bundle'\nmodule_thread_limits = true"),
                  site.recipe("fixed/1", "easyblock = 'Bundle'\nmodule_thread_limits = 3")});
    const auto seen = [&](const std::string& script) {
        return site
            .shell(
                "unset ${!BLOCKSMITH_*}\nshow() { printf '%s ' ${OMP_NUM_THREADS-unset}; }\njob() { "
                "export SLURM_JOB_ID=1 \"$@\"; }\n" +
                script + "; show; env | grep -c BLOCKSMITH | grep -x 0")
            .all();
    };
    CHECK(seen("module load a") == "unset ");
    CHECK(seen("module load fixed; show; module unload fixed") == "3 unset 0\n");
    CHECK(seen("job SLURM_CPUS_PER_TASK=4; module load a") == "4 ");
    CHECK(seen("job SLURM_CPUS_PER_TASK=4; module load fixed") == "3 ");
    CHECK(seen("job SLURM_CPUS_ON_NODE=8 'SLURM_TASKS_PER_NODE=8(x2),4'; module load a") == "1 ");
    CHECK(seen("job SLURM_CPUS_PER_TASK=4 OMP_NUM_THREADS=7; module load a; show; module unload a") == "7 7 0\n");
    CHECK(
        seen("job SLURM_CPUS_PER_TASK=4; module load a; export OMP_NUM_THREADS=7; module load b; show; module purge") ==
        "7 7 0\n");
    CHECK(seen("job SLURM_CPUS_PER_TASK=4; module load a b; module unload a; show; module unload b") == "4 unset 0\n");
    CHECK(seen("job SLURM_CPUS_PER_TASK=4; module load a b; module unload b; show; module unload a") == "4 unset 0\n");
    // A value from the login node is exported into the job, where a load chooses again.
    CHECK(seen("module load fixed; job SLURM_CPUS_PER_TASK=2; module load fixed") == "2 ");
}
