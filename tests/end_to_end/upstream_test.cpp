#include "support/http_server.hpp"
#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// Real git repositories laid out like EasyBuild's two, behind a stand-in for the two requests to GitHub that reading
/// them takes.
struct Upstream {
    Site site;
    HttpServer github{[this](const HttpRequest& request) { return answer(request.target); }};

    Upstream() {
        site.environment["TMPDIR"] = site.path("home");
        site.environment["BLOCKSMITH_GITHUB_API_URL"] = github.url("");
        site.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n");
        git("for r in easyconfigs easyblocks; do git init -q $r; git -C $r commit -q --allow-empty -m start; done");
    }

    HttpResponse answer(const std::string& target) const {
        const Strings parts = split(replace_all(target, "/repos/easybuilders/easybuild-", ""), '/');
        const std::string repository = site.path(parts.at(0));
        if (parts.size() == 1) return {200, to_json(Dict{{"clone_url", repository}, {"default_branch", "main"}})};
        const auto head = try_read_file(repository + "/.git/refs/pull/" + parts.at(2) + "/head");
        if (!head) return {404, R"({"message": "Not Found"})"};
        return {200, to_json(Dict{{"head", Dict{{"sha", trim(*head)}}},
                                  {"base", Dict{{"ref", "main"}, {"repo", Dict{{"clone_url", repository}}}}}})};
    }
    std::string git(const std::string& script) const {
        const Ran ran = site.shell("set -e; " + script);
        INFO(ran.all());
        REQUIRE(ran.status == 0);
        return std::string(trim(ran.output));
    }
    void easyconfig(const std::string& name, const std::string& rest,
                    const std::string& root = "easyconfigs/easybuild/easyconfigs") const {
        site.write(
            join({root, name, name, name + "-1.eb"}, "/"),
            "easyblock = 'Bundle'\nname = '" + name +
                "'\nversion = '1'\nhomepage = 'https://example.org'\ndescription = 'A test'\ntoolchain = SYSTEM\n" +
                rest + "\n");
    }
    /// Commits what was written to a new pull request, or with 0 to the main branch.
    std::string commit(const std::string& repository, int pull) const {
        return git("cd " + repository + "; git add -A; git commit -qm change; git rev-parse HEAD" +
                   (pull == 0 ? ""
                              : "; git update-ref refs/pull/" + std::to_string(pull) +
                                    "/head HEAD; git reset -q --hard HEAD~"));
    }
};

std::string marked(const std::string& mark) {
    return "modextravars = {'MARK_" + mark + "': '1'}\n";
}

}  // namespace

TEST_CASE("several of upstream's pull requests are used together") {
    const Upstream upstream;
    const Site& site = upstream.site;
    upstream.easyconfig("a", marked("OLD"));
    upstream.easyconfig("b", marked("OLD"));
    upstream.commit("easyconfigs", 0);
    upstream.easyconfig("a", marked("A"));
    site.write("easyconfigs/easybuild/easyconfigs/a/a/a.patch", "");
    upstream.commit("easyconfigs", 1);
    upstream.easyconfig("b", marked("B") + "dependencies = [('a', '1')]");
    upstream.commit("easyconfigs", 2);
    upstream.easyconfig("a", marked("OTHER"));
    upstream.commit("easyconfigs", 3);

    site.succeed({"install", "b-1.eb", "--robot", "--from-pr=1,2"});
    CHECK(site.shell("module load b; echo ${!MARK_*}").all() == "MARK_A MARK_B\n");
    CHECK_THAT(site.succeed({"plan", "--from-pr=2,1"}).errors, has("0 of 2 missing"));
    CHECK_THAT(site.blocksmith({"plan", "--from-pr=1,3"}).errors, has("two of the pull requests edit a-1.eb"));
    CHECK_THAT(site.blocksmith({"plan", "--from-pr=1,x"}).errors, has("numbers of pull requests, not 'x'"));
    CHECK_THAT(site.blocksmith({"test-pr", "1"}).errors, has("name the repository"));
    site.succeed({"eb", "--copy-ec", "--from-pr=1,2", "copies"});
    CHECK(list_directory(site.path("copies")) == Strings{"a-1.eb", "a.patch", "b-1.eb"});
}

TEST_CASE("a stack takes from upstream what it names and what the robot path lacks") {
    const Upstream upstream;
    const Site& site = upstream.site;
    for (const char* name : {"a", "b"}) upstream.easyconfig(name, marked("SITE"), "site");
    upstream.easyconfig("e", "dependencies = [('c', '1')]", "site");
    upstream.easyconfig("a", marked("UPSTREAM_A"));
    upstream.easyconfig("c", marked("C") + "postinstallpatches = [('c.txt', '.')]");
    site.write("easyconfigs/easybuild/easyconfigs/c/c/c.txt", "beside");
    upstream.easyconfig("b", marked("B") + "dependencies = [('a', '1'), ('c', '1')]");
    const std::string commit = upstream.commit("easyconfigs", 0);
    upstream.easyconfig("d", "dependencies = [('b', '1')]");
    upstream.commit("easyconfigs", 7);
    site.write("stack.yml", "easyconfigs:\n  - b-1.eb:\n      options:\n        from-commit: " + commit +
                                "\n  - d-1:\n      options:\n        from-pr: 7\n  - e-1.eb\n");
    CHECK_THAT(site.succeed({"install", "stack.yml", "--robot=site"}).errors, has("runs the change's code"));
    CHECK(site.shell("module load d e; echo ${!MARK_*}; cat $EBROOTC/c.txt").all() ==
          "MARK_B MARK_C MARK_SITE\nbeside");

    site.write("wrong.yml", "easyconfigs:\n  - b-1.eb:\n      options:\n        from-pr: 8\n  - x-1.eb\n");
    CHECK_THAT(site.blocksmith({"plan", "wrong.yml"}).errors,
               has("easybuilders/easybuild-easyconfigs has no pull request 8") && has("x-1.eb"));
    site.write("absent.yml", "easyconfigs:\n  - e-1.eb:\n      options:\n        from-pr: 7\n");
    CHECK_THAT(site.succeed({"plan", "absent.yml", "--robot=site"}).errors,
               has("warning: e-1.eb is not in its entry's pull request"));
}

TEST_CASE("a copy that another entry makes of a pull request's recipe gets no secret either") {
    Upstream upstream;
    Site& site = upstream.site;
    site.environment["SITE_TOKEN"] = "hunter2hunter2";
    upstream.easyconfig("a", "");
    // Backwards, or it would only be blanked.
    upstream.easyconfig("b", "import os\nversionsuffix = os.getenv('SITE_TOKEN', 'enon-')[::-1]");
    upstream.commit("easyconfigs", 1);
    site.write("stack.yml",
               "easyconfigs:\n  - a-1.eb:\n      options:\n        from-pr: 1\n"
               "  - b-1.eb:\n      options:\n        try-software-version: 2\n");
    CHECK_THAT(site.succeed({"plan", "stack.yml"}).output, has("b/2-none") && !has("2retnuh"));
}

TEST_CASE("easyblocks come from upstream's other repository") {
    const Upstream upstream;
    const Site& site = upstream.site;
    site.write("easyblocks/easybuild/easyblocks/generic/bundle.py", "class Bundle(EasyBlock):\n    pass\n");
    const std::string commit = upstream.commit("easyblocks", 0);
    site.write("easyblocks/easybuild/easyblocks/x/x.py", "class EB_x(EasyBlock):\n    pass\n");
    upstream.commit("easyblocks", 5);
    upstream.easyconfig("a", "", "site");
    for (const char* name : {"x", "y"}) upstream.easyconfig(name, "dependencies = [('a', '1')]", "site");
    const Strings plan{"plan", "--robot-paths=site"};
    const auto said = [&](const Strings& more) {
        Strings words = plan;
        words.insert(words.end(), more.begin(), more.end());
        return site.succeed(words).errors;
    };
    CHECK_THAT(said({"a-1.eb", "--include-easyblocks-from-commit", commit}), has("Bundle: a/1"));
    CHECK_THAT(said({"a-1.eb", "--include-easyblocks-from-pr=5", "--include-easyblocks=none/*/*.py"}),
               !has("Bundle: a/1"));
    // An easyblock for x is nothing for two entries to disagree on, as long as they do not share x.
    site.write("stack.yml",
               "easyconfigs:\n  - x-1.eb:\n      options:\n        include-easyblocks-from-pr: 5\n  - y-1.eb\n");
    CHECK_THAT(said({"stack.yml"}), has("3 of 3 missing") && !has("entries-disagree"));
    site.write("generic.yml",
               "easyconfigs:\n  - x-1.eb\n  - y-1.eb:\n      options:\n        include-easyblocks-from-commit: " +
                   commit + "\n");
    CHECK_THAT(said({"generic.yml"}), has("both need a/1, but differ in its Python easyblocks"));
}
