#include "support/forge_stand_in.hpp"
#include "support/site.hpp"

#include <unistd.h>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

// The profiles stand in for hardware: the easyblock tells the package's tests which one they run on.
constexpr const char* easyblock = R"(#include <blocksmith/plugin.hpp>
using namespace blocksmith;
BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("solver", "A solver").extends("CMakeMake").step("configure", [](Step& step) {
        const Value gpus = step.host()["gpus"];
        const std::string gpu = gpus.truthy() ? gpus.items()[0]["name"].as_text() : "";
        step.parent({{"configopts", "-DMKL=ON -DVENDOR=" + step.host()["cpu"]["vendor"].as_text() + " -DGPU=" + shell_quote(gpu)}});
    });
}
)";

constexpr const char* project = R"(cmake_minimum_required(VERSION 3.16)
project(solver NONE)
enable_testing()
add_test(NAME io COMMAND true)
add_test(NAME matmul COMMAND test "${VENDOR}-${MKL}" != amd-)
if(GPU)
  add_test(NAME batch_norm_gpu COMMAND test "${GPU}" != "Tesla K80")
  add_test(NAME conv_gpu COMMAND test "${GPU}" != "Tesla K80")
endif()
install(FILES CMakeLists.txt DESTINATION share)
)";

/// A site, a real git repository with a checkout in work/, and the stand-in forge in front of it.
struct Project {
    Site site;
    ForgeStandIn server;
    std::string kind;

    explicit Project(std::string forge = "github") : kind(std::move(forge)) {
        site.environment[kind == "github" ? "GITHUB_TOKEN" : "GITLAB_TOKEN"] = "token-of-tester";
        site.environment["TMPDIR"] = site.path("home");
        site.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n");
        run("git init -q --bare origin.git && git clone -q origin.git work");
        server.edit([&](auto& state) { state.repository = site.path("origin.git"); });
    }

    std::string run(const std::string& script) const {
        const Ran ran = site.shell("set -e; " + script);
        INFO(script << "\n" << ran.all());
        REQUIRE(ran.status == 0);
        return std::string(trim(ran.output));
    }
    void recipe(const std::string& module, const std::string& rest) const {
        run("mkdir -p work/recipes; mv " + site.recipe(module, rest) + " work/recipes");
    }
    void bundle(const std::string& module, const std::string& command, const std::string& rest = {}) const {
        recipe(module, "easyblock = 'Bundle'\npostinstallcmds = ['''" + command + "''']\n" + rest);
    }
    std::string commit(const std::string& ref) const {
        return run("cd work; git add -A; git commit -qm change; git push -q origin HEAD:" + ref +
                   "; git rev-parse HEAD");
    }
    /// Commits to pull request 12.
    std::string propose() {
        std::string head = commit(kind == "github" ? "refs/pull/12/head" : "refs/merge-requests/12/head");
        const std::string base = run("git -C origin.git rev-parse main");
        server.edit([&](auto& state) { state.pulls[12] = {head, base}; });
        return head;
    }
    Strings with_forge(Strings arguments) const {
        arguments.insert(arguments.end(), {"--repo=site/recipes", "--" + kind + "-api-url=" + server.api_url(kind)});
        return arguments;
    }
    Ran blocksmith(const Strings& arguments, int status) const {
        Ran ran = site.blocksmith(with_forge(arguments));
        INFO(join(arguments, " ") << "\n" << ran.all());
        REQUIRE(ran.status == status);
        return ran;
    }
};

}  // namespace

TEST_CASE("a change to an easyblock is a regression on AMD and was already failing on K80") {
    Project p;
    p.recipe("solver/1.0", p.site.archive("solver-1.0", {{"CMakeLists.txt", project}}) +
                               "runtest = true\nsanity_check_paths = { files = ['share/CMakeLists.txt'], dirs = [] }");
    p.run("mv solver-1.0.tar.gz work/recipes");
    p.bundle("bystander/1.0", "true");
    p.site.write("work/easyblocks/solver.cpp", easyblock);
    p.commit("refs/heads/main");
    p.site.write("work/easyblocks/solver.cpp", replace_all(easyblock, "-DMKL=ON ", ""));
    const std::string head = p.propose();

    CHECK_THAT(p.blocksmith({"diff", "--from-pr=12", "--host=zen2", "--host=broadwell-k80"}, 0).output,
               has("this removes -DMKL=ON from solver/1.0 on zen2, solver/1.0 on broadwell-k80") && !has("bystander"));
    CHECK_THAT(p.blocksmith({"explain", "--include-easyblocks-from-pr=12", "work/recipes/solver-1.0.toml"}, 0).output,
               has("-DVENDOR=") && !has("-DMKL"));

    const auto test_on = [&](const std::string& host, int status) {
        return p.blocksmith({"test-pr", "12", "--host", host, "--compare-base", "--upload-test-report"}, status);
    };
    CHECK_THAT(test_on("zen2", 1).all(), has("runs the change's code") && has("regression: matmul"));
    test_on("broadwell-k80", 1);
    test_on("cascadelake-v100", 0);
    CHECK_THAT(p.server.state().comments.at(0).body, has("Test report by @tester") && has(head) &&
                                                         has("Build succeeded for 0 out of 1") &&
                                                         has("from a profile"));
    const std::string matrix = p.blocksmith({"report", "matrix", "--pr=12", "--report=rules.toml"}, 0).output;
    CHECK_THAT(matrix,
               has("solver/1.0: regression, AMD only\n  - matmul\n  It fails on 1 of 1 AMD, passes on 2 of 2 Intel."));
    CHECK_THAT(matrix, has("solver/1.0: already failing, K80 only\n  - batch_norm_gpu\n  - conv_gpu\n"));

    p.run("mkdir work/hooks; mv rules.toml work/hooks");
    p.propose();
    for (const char* host : {"zen2", "broadwell-k80"}) test_on(host, 0);
    CHECK_THAT(test_on("cascadelake-v100", 0).output, has("tests: 4 passed\n"));
    const Value green = p.blocksmith({"report", "matrix", "--pr=12", "--json"}, 0).json();
    CHECK(green["green"] == true);
    CHECK(green["hosts"].items().size() == 3);
    CHECK(p.server.state().comments.size() == 3);
    CHECK_THAT(p.server.state().comments[0].body, has("excluded: `matmul` by rule `solver-amd-only-"));
    CHECK_FALSE(path_exists(p.site.prefix()));
}

TEST_CASE("a pull request is built over the site's modules and each failure is judged") {
    Project p("gitlab");
    p.bundle("library/1.0", "true");
    for (const char* module : {"user/1.0", "unsteady/1.0", "misspelt/1.0"}) p.bundle(module, "true");
    p.bundle("old/1.0", "false");
    const std::string base = p.commit("refs/heads/main");
    p.site.succeed({"install", "work/recipes/library-1.0.toml", "work/recipes/user-1.0.toml"});
    const std::string listing = "find prefix -printf '%p %T@\\n'", production = p.run(listing);

    const std::string mark = p.site.path("mark");
    p.bundle("user/1.0", "test -d $EBROOTLIBRARY", "dependencies = ['library/1.0']");
    p.bundle("unsteady/1.0", "test -e " + mark + " || ! touch " + mark);
    p.bundle("misspelt/1.0", "true", "dependancies = []");
    p.bundle("old/1.0", "false again");
    p.bundle("new/1.0", "false");
    p.propose();
    const Value report = p.blocksmith({"test-pr", "12", "--compare-base", "--upload-test-report", "--json"}, 1).json();
    Dict verdicts;
    for (const Value& build : report["builds"].items())
        verdicts.set(build["module"].as_text(), build["comparison"]["verdict"].text_or(build["status"].as_text()));
    CHECK(Value(verdicts) == Value(Dict{{"user/1.0", "success"},
                                        {"unsteady/1.0", "flaky"},
                                        {"misspelt/1.0", "regression"},
                                        {"old/1.0", "already-failing"},
                                        {"new/1.0", "undecided"}}));
    CHECK(report["changes"].items().at(0)["base"] == base);
    CHECK_THAT(p.blocksmith({"report", "show", "--pr=12"}, 0).output, has("by tester") && has("dependancies"));
    CHECK(p.run(listing) == production);

    CHECK_THAT(p.blocksmith({"explain", "--from-commit", base, "work/recipes/user-1.0.toml"}, 0).output,
               !has("EBROOTLIBRARY"));
    p.blocksmith({"install", "--from-pr=12", "user-1.0.toml", "--rebuild"}, 0);
    CHECK_THAT(read_file(p.site.module_file("user/1.0")), has("library/1.0"));
    p.site.write("refuse.toml", "[[rule]]\nid = 'no'\nwhy = 'No'\nwhen.name = 'old'\nthen.refuse = 'Not here'\n");
    CHECK_THAT(p.blocksmith({"test-pr", "12", "old-1.0.toml", "user-1.0.toml", "--hooks=refuse.toml"}, 1).output,
               has("FAIL    old/1.0 (in the step check)") && has("SUCCESS user/1.0"));
    CHECK_THAT(p.blocksmith({"test-pr", "13"}, 2).errors, has("site/recipes has no pull request 13"));
    CHECK_THAT(p.blocksmith({"explain", "--from-pr=12"}, 0).output,
               has("misspelt/1.0\n  recipe") && has("user/1.0\n  recipe"));
}

TEST_CASE("a test of a pull request leaves the site's archive of recipes alone") {
    Project p;
    p.bundle("hello/1.0", "true");
    p.commit("refs/heads/main");
    p.bundle("hello/1.0", "true again");
    p.propose();
    p.run("mkdir -p archive prefix/ebfiles_repo");
    p.blocksmith({"test-pr", "12"}, 0);
    p.blocksmith({"test-pr", "12", "--repositorypath=archive"}, 0);
    CHECK(p.run("find archive prefix/ebfiles_repo -mindepth 1").empty());
}

TEST_CASE("a test of a pull request neither offers nor pretends to resume") {
    Project p;
    p.bundle("hello/1.0", "true");
    p.commit("refs/heads/main");
    p.bundle("hello/1.0", "false");
    p.propose();
    CHECK_THAT(p.blocksmith({"test-pr", "12"}, 1).all(), has("reopen:") && !has("--resume"));
    CHECK_THAT(p.blocksmith({"test-pr", "12", "--resume"}, 1).errors, has("--resume does not apply"));
}

TEST_CASE("no token reaches a child and no secret reaches a report or comment") {
    Project p;
    p.site.environment.insert({{"DB_PASS", "hunter2-db"},
                               {"MYSQL_PWD", "hunter2-sql"},
                               {"SLURM_JWT", "hunter2-jwt"},
                               {"GITLAB_TOKEN", "token-of-other"},
                               {"COPY", "Bearer token-of-tester"},
                               {"https_proxy", "http://me:hunter2-proxy@127.0.0.1:9"}});
    p.bundle("nosy/1.0", "true");
    p.commit("refs/heads/main");
    // The build and git each write down their own variables, and those of Blocksmith's processes above them.
    p.site.write(
        "look",
        "#!/bin/bash\nenv\nfor ((pid = $$; pid > 1 && pid != TESTS_PID; pid = $(awk '/^PPid/ {print $2}' "
        "/proc/$pid/status))); do\n"
        "  [[ $(cat /proc/$pid/comm) != blocksmith ]] || { echo ANCESTOR; tr '\\0' '\\n' </proc/$pid/environ; }\n"
        "done\n");
    p.site.write("bin/git", "#!/bin/sh\n" + p.site.path("look") + " >>" + p.site.path("seen") +
                                " 2>&1\nPATH=${PATH#*:} exec git \"$@\"\n");
    p.bundle("nosy/1.0",
             p.site.path("look") + " >>" + p.site.path("seen") +
                 " 2>&1; echo error: $DB_PASS $MYSQL_PWD $SLURM_JWT $https_proxy; "
                 "echo Authorization: Bearer hunter2-bearer; echo https://me:hunter2-url@example.org; false");
    p.propose();
    p.site.environment["TESTS_PID"] = std::to_string(getpid());
    p.site.environment["PATH"].insert(0, p.site.path("bin") + ":");
    std::string said = p.blocksmith({"test-pr", "12", "--keep-env=*", "--upload-test-report", "--report=r.json",
                                     "--report=r.md", "--report=r.xml"},
                                    1)
                           .all();
    CHECK_THAT(read_file(p.site.path("seen")),
               has("ANCESTOR") && has("GIT_TERMINAL_PROMPT") && has("MODULEPATH") && !has("token-of"));
    for (const HttpRequest& request : p.server.requests()) said += request.target + request.body;
    said += p.run("cat r.json r.md r.xml; find home -name 'build.log*' -exec zcat -f {} +");
    CHECK_THAT(p.server.state().comments.at(0).body, has("error: *** *** *** http://me:***@"));
    CHECK_THAT(said, !has("hunter2") && !has("token-of"));
}

TEST_CASE("a failed upload keeps the report and says how to retry") {
    Project p;
    p.bundle("hello/1.0", "true");
    p.commit("refs/heads/main");
    p.bundle("hello/1.1", "true");
    p.propose();
    p.server.edit([](auto& state) {
        state.fault = [](const HttpRequest& request, const auto& serve) {
            const bool is_comment = request.method == "POST" && contains(request.target, "/comments");
            return is_comment ? HttpResponse{403, R"({"message": "Issue is locked"})"} : serve();
        };
    });
    const std::string errors = p.blocksmith({"test-pr", "12", "--upload-test-report"}, 1).errors;
    REQUIRE_THAT(errors, has("Issue is locked") && has("blocksmith report upload "));
    const std::string retry =
        build_path("bin/") + std::string(trim(errors.substr(errors.find("blocksmith report upload "))));
    p.server.edit([](auto& state) { state.fault = {}; });
    CHECK_THAT(p.run(retry + " --preview"),
               has("POST " + p.server.api_url("github") + "/repos/site/recipes/issues/12/comments"));
    CHECK_THAT(p.run(retry), has("comment created"));
    CHECK_THAT(p.run(retry), has("comment unchanged"));
    CHECK(p.server.state().comments.size() == 1);
    CHECK(p.server.state().attachments.size() == 1);

    p.site.environment.erase("GITHUB_TOKEN");
    CHECK_THAT(p.blocksmith({"test-pr", "12", "--upload-test-report"}, 2).errors,
               has("GITHUB_TOKEN") && !has("building"));
}

TEST_CASE("new-pr checks the changed files and opens one pull request") {
    for (const char* kind : {"github", "gitlab"}) {
        Project p(kind);
        p.bundle("hello/1.0", "true");
        p.commit("refs/heads/main");
        const auto new_pr = [&](Strings arguments, int status) {
            arguments.insert(arguments.begin(), {"new-pr", "--pr-branch-name=topic"});
            const Ran ran = p.site.shell("cd work; " + p.site.command_line(p.with_forge(arguments)));
            INFO(ran.all());
            REQUIRE(ran.status == status);
            return ran.all();
        };
        CHECK_THAT(new_pr({}, 2), has("nothing differs"));
        p.bundle("hello/1.1", "true", "dependancies = []");
        p.site.write("work/notes.txt", "private");
        CHECK_THAT(new_pr({}, 1), has("dependancies") && has("no pull request was opened"));
        p.bundle("hello/1.1", "true");
        CHECK_THAT(new_pr({"--preview"}, 0), has("title: Add hello-1.1.toml"));
        CHECK(p.run("git -C origin.git branch") == "* main");

        const std::string status = p.run("git -C work status --short --branch");
        CHECK_THAT(new_pr({}, 0), has("pull request created"));
        new_pr({}, 0);
        CHECK(p.run("git -C origin.git log --format=%s --name-only main..topic") ==
              "Add hello-1.1.toml\n\nrecipes/hello-1.1.toml");
        CHECK(p.run("git -C work status --short --branch") == status);
        p.bundle("hello/1.2", "true");
        CHECK_THAT(new_pr({"recipes/hello-1.2.toml"}, 0), has("pull request updated"));
        CHECK(p.run("git -C origin.git rev-list --count main..topic") == "2");
        CHECK(p.server.state().proposals.size() == 1);
    }
}

TEST_CASE("a mistake in the call is not published as a failure of the pull request") {
    Project repository;
    repository.bundle("lib/1", "true");
    repository.bundle("app/1", "true", "dependencies = ['lib/1']");
    repository.commit("main");
    repository.bundle("app/1", "true # a remark", "dependencies = ['lib/1']");
    repository.propose();
    CHECK_THAT(repository.blocksmith({"test-pr", "12", "--compare-base", "--upload-test-report"}, 2).errors,
               has("add --robot"));
    CHECK_THAT(
        repository.blocksmith({"test-pr", "12", "--robot", "--hooks=absent.toml", "--upload-test-report"}, 2).errors,
        has("absent.toml"));
    CHECK(repository.server.writes() == 0);

    repository.blocksmith({"test-pr", "12", "--robot", "--upload-test-report", "--report=r.json"}, 0);
    CHECK(
        repository.blocksmith({"report", "matrix", "r.json", "--pr=12", "--json"}, 0).json()["hosts"].items().size() ==
        1);
}

TEST_CASE("eb takes EasyBuild's options for pull requests") {
    Project p;
    const auto easyconfig = [&](const std::string& name, const std::string& rest) {
        p.site.write("work/easybuild/easyconfigs/" + name.substr(0, 1) + "/" + name + "/" + name + "-1.eb",
                     "easyblock = 'Bundle'\nname = '" + name +
                         "'\nversion = '1'\nhomepage = 'https://example.org'\n"
                         "description = 'A test'\ntoolchain = SYSTEM\n" +
                         rest);
    };
    const auto eb = [&](const std::string& arguments, int status) {
        const Ran ran = p.site.shell("cd work; " + p.site.command_line({"eb"}) + " " + arguments);
        INFO(arguments << "\n" << ran.all());
        CHECK(ran.status == status);
        return ran.all();
    };
    p.site.environment.insert({{"EASYBUILD_PR_TARGET_ACCOUNT", "site"},
                               {"EASYBUILD_PR_TARGET_REPO", "recipes"},
                               {"BLOCKSMITH_GITHUB_API_URL", p.server.api_url("github")}});
    easyconfig("lib", "");
    p.commit("refs/heads/main");
    easyconfig("app", "dependencies = [('lib', '1')]");
    easyconfig("bad", "postinstallcmds = ['false']");

    const std::string proposal = "easybuild/easyconfigs/a/app/app-1.eb --pr-title 'An app' --pr-branch-name topic";
    CHECK_THAT(eb("--new-pr -D " + proposal, 0), has("title: An app"));
    CHECK(p.server.writes() == 0);
    CHECK_THAT(eb("--new-pr " + proposal, 0), has("pull request created"));

    p.propose();
    CHECK_THAT(eb("--from-pr 12 -Dr", 0), has("(module: lib/1)") && has("(module: app/1)") && has("(module: bad/1)"));
    CHECK_THAT(eb("--from-pr 12 -M", 0), has("3 out of 3 required modules missing"));
    CHECK_THAT(eb("--from-pr 12 app-1.eb -xr", 0), has("EBROOTAPP") && has("EBROOTLIB") && !has("EBROOTBAD"));
    eb("--from-pr 12 -r -u", 1);
    CHECK(is_file(p.site.module_file("app/1")));
    CHECK_THAT(p.server.state().comments.at(0).body, has("Build succeeded for 2 out of 3"));
    eb("--from-pr 12 app-1.eb -f --upload-test-report", 0);
    CHECK_THAT(p.server.state().comments.back().body, has("Build succeeded for 1 out of 1"));
}
