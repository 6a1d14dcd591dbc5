#include "engine/install/handover.hpp"
#include "engine/install/kept_access.hpp"
#include "engine/install/replacement.hpp"
#include "engine/job/clean_environment.hpp"
#include "engine/job/layout.hpp"
#include "engine/job/redaction.hpp"
#include "support/testing.hpp"

#include <sys/stat.h>

using namespace blocksmith;
using namespace blocksmith::engine;
using namespace blocksmith::testing;

namespace {

Job job_in(const std::string& prefix, Dict parameters = {}) {
    Job job{.package = {.name = "a", .version = "1", .module = "a/1", .install_subdir = "a/1"}, .settings = Settings()};
    job.package.recipe.parameters = std::move(parameters);
    job.settings.assign(setting::prefix, prefix, "test");
    return job;
}

}  // namespace

TEST_CASE("what builds nothing works beside the directory of a build") {
    Job job = job_in("/p");
    const Layout building = layout_of(job);
    CHECK(building.place.install_dir == "/p/software/a/1");
    job.settings.assign(setting::module_only, "true", "test");
    CHECK(layout_of(job).build_dir == building.build_dir + ".check");
    CHECK(layout_of(job_in("/p", {{"buildininstalldir", true}})).build_dir == "/p/software/a/1");
    job.package.placement.link_directory = "../x";
    CHECK_THAT(error_of([&] { layout_of(job); }).message, has("moduleclass"));
}

TEST_CASE("a build sees only the allowed variables, and those that are kept") {
    Job job = job_in("/p");
    job.settings.assign(setting::keep_env, "DB_PASS,GITHUB_TOKEN", "test");
    const Environment user{{"CFLAGS", "-O0"},       {"DB_PASS", "hunter22"}, {"GITHUB_TOKEN", "t"},
                           {"LANG", "tr_TR.UTF-8"}, {"PATH", "/bin"},        {"SLURM_JWT", "j"}};
    CHECK(
        clean_environment(user, job.settings) ==
        Environment{{"DB_PASS", "hunter22"}, {"LANG", "C.UTF-8"}, {"MODULEPATH", "/p/modules/all"}, {"PATH", "/bin"}});
    CHECK(given_secrets(job, user) == Strings{"hunter22"});
}

TEST_CASE("the secrets of a recipe are known in each way that it sets a variable") {
    const Dict variables{{"A_TOKEN", "first-one"}, {"B_TOKEN", Dict{{"value", "second-one"}}}, {"C_TOKEN", "$HOME/t"}};
    const Job job = job_in("/p", {{"modextravars", variables}, {"prebuildopts", "DB_PASS=third-one"}});
    CHECK(redactor_for(job, {}).redact("first-one second-one third-one $HOME/t") == "*** *** *** $HOME/t");
}

TEST_CASE("EasyBuild gets the cores that the recipe, the rules and the memory allow") {
    Job job = job_in("/p", {{"maxparallel", 12}});
    job.node.cores = 16;
    job.node.memory_mib = 8000;
    CHECK(most_jobs(job) == 12);
    job.package.edits.effects.push_back({.build = {.max_parallel = 6}});
    CHECK(most_jobs(job) == 6);
    job.package.edits.effects.push_back({.build = {.memory_per_job_mib = 3000}});
    CHECK(most_jobs(job) == 2);
}

TEST_CASE("files without their module are replaced only by a rebuild, which keeps their access") {
    const TemporaryDirectory root;
    Job job = job_in(root.path());
    CHECK(check_replacement(job).empty());
    const std::string install_dir = layout_of(job).place.install_dir;
    write_file(install_dir + "/file", "theirs");
    CHECK(check_replacement(job).at(0).id == "occupied-prefix");
    job.settings.assign(setting::rebuild, "true", "test");
    CHECK(check_replacement(job).empty());

    job.settings.assign(setting::umask, "022", "a file");
    chmod(install_dir.c_str(), 0700);
    CHECK(kept_access_options(with_kept_access(job).settings) == Strings{"--umask=077"});
    job.settings.assign(setting::umask, "022", "command line");
    CHECK(kept_access_options(with_kept_access(job).settings).empty());
}
