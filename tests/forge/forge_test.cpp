#include "forge/comments.hpp"
#include "forge/contents.hpp"
#include "forge/draft.hpp"
#include "support/forge_stand_in.hpp"
#include "support/testing.hpp"

#include <ctime>

using namespace blocksmith;
using namespace blocksmith::forge;
using namespace blocksmith::testing;
using Serve = std::function<HttpResponse()>;
using enum UploadOutcome;

namespace {

report::Report report_from(const std::string& host, std::size_t passed = 1) {
    report::BuildResult build{
        .module = "solver/1.0", .status = report::Status::success, .tests = {.suites = {{"unit"}}}};
    for (std::size_t index = 0; index < passed; ++index)
        build.tests.suites[0].passed.push_back(std::string(100, 't') + std::to_string(index));
    return {.host = {.name = host, .cpu = {.arch = "x86_64"}}, .builds = {build}};
}

/// The stand-in with pull request 12, and clients that note their pauses instead of sleeping.
struct Bench {
    std::string kind;
    ForgeStandIn server;
    std::vector<double> pauses;
    std::string said;

    explicit Bench(std::string forge = "github") : kind(std::move(forge)) {
        server.edit([](auto& state) { state.pulls[12] = {"head", "base"}; });
    }
    ApiOptions options(const std::string& user) {
        return {.url = server.api_url(kind),
                .token = "token-of-" + user,
                .say = [this](const std::string& line) { said += line + "\n"; },
                .sleep = [this](double seconds) { pauses.push_back(seconds); }};
    }
    std::unique_ptr<Forge> client(const ApiOptions& with) const {
        return (kind == "github" ? github : gitlab)(with, "site/recipes");
    }
    Upload upload(const report::Report& report, const std::string& user = "site-a") {
        return upload_report(*client(options(user)), 12, report);
    }
    std::vector<report::Report> download() {
        Download download = download_reports(*client(options("reader")), 12);
        for (const Finding& finding : download.unreadable) said += finding.render() + "\n";
        return std::move(download.reports);
    }
    /// The next `times` requests of that method and with that in their path get `response`.
    void fail(const std::string& method, const std::string& part, const HttpResponse& response, int times,
              bool is_carried_out = false) {
        server.edit([&](auto& state) {
            state.fault = [=](const HttpRequest& request, const Serve& serve) mutable {
                if (request.method != method || !contains(request.target, part) || times-- <= 0) return serve();
                if (is_carried_out) serve();
                return response;
            };
        });
    }
    std::pair<std::size_t, std::size_t> posted() const {
        return {server.state().comments.size(), server.state().attachments.size()};
    }
};

const std::pair<std::size_t, std::size_t> one_of_each{1, 1};

Tree tree_of(const std::string& folder, const Dict& files) {
    Tree tree{folder, files.keys()};
    for (const auto& [name, text] : files) write_file(join_path(folder, name), text.as_text());
    std::sort(tree.files.begin(), tree.files.end());
    return tree;
}

}  // namespace

TEST_CASE("a rerun updates its own comment among hundreds") {
    for (const char* kind : {"github", "gitlab"}) {
        Bench bench(kind);
        bench.server.edit([](auto& state) { state.comments.assign(250, {"someone", "looks good"}); });
        const Upload first = bench.upload(report_from("node1"));
        CHECK(first.outcome == created);
        const std::string body = bench.server.state().comments.back().body;
        CHECK_THAT(body, has("Test report by @site-a") && has("See " + first.attachment + " for a full test report"));

        const std::size_t writes = bench.server.writes();
        CHECK(bench.upload(report_from("node1")).outcome == unchanged);
        CHECK(bench.server.writes() == writes);
        CHECK(bench.upload(report_from("node1", 2)).outcome == updated);
        CHECK(bench.upload(report_from("node2")).outcome == created);
        CHECK(bench.upload(report_from("node1"), "site-b").outcome == created);
        CHECK(bench.posted() == std::pair<std::size_t, std::size_t>(253, 3));

        const std::vector<report::Report> reports = bench.download();
        REQUIRE(reports.size() == 3);
        CHECK(reports[0].builds[0].tests.passed() == 2);
        CHECK(reports[2].author == "site-b");
    }
}

TEST_CASE("an older report does not replace a newer one") {
    const auto written = [](const char* time, std::size_t passed) {
        report::Report report = report_from("node1", passed);
        report.time = time;
        return report;
    };
    for (const char* kind : {"github", "gitlab"}) {
        Bench bench(kind);
        bench.upload(written("2024-05-17T09:30:00Z", 1));
        const std::size_t writes = bench.server.writes();
        CHECK(bench.upload(written("2024-05-16T23:00:00Z", 2)).outcome == unchanged);
        CHECK(bench.server.writes() == writes);
        CHECK_THAT(bench.said, has("is not uploaded") && has("report of 2024-05-17T09:30:00Z"));
        CHECK(bench.upload(written("2024-05-17T09:30:00Z", 3)).outcome == updated);
        CHECK(bench.upload(written("2024-05-18T00:00:00Z", 4)).outcome == updated);
        CHECK(bench.download().at(0).builds[0].tests.passed() == 4);
    }
}

TEST_CASE("no failure makes anything appear twice") {
    for (const std::string kind : {"github", "gitlab"}) {
        const std::string comments = kind == "github" ? "/comments" : "/notes";
        for (const std::string& part : {comments, std::string(kind == "github" ? "/gists" : "/snippets")}) {
            for (const HttpResponse& answer : {HttpResponse{502}, HttpResponse{201, "{cut off}", {}, 1}}) {
                Bench lost(kind);
                lost.fail("POST", part, answer, 1, true);
                lost.upload(report_from("node1"));
                CHECK(lost.posted() == one_of_each);
            }
        }
        Bench down(kind);
        down.fail("POST", comments, {500, "down"}, 4);
        CHECK_THAT(error_of([&] { down.upload(report_from("node1")); }).message, has("HTTP status 500: down"));
        down.upload(report_from("node1"));
        CHECK(down.posted() == one_of_each);
    }
}

TEST_CASE("rate limits are waited out as the forge asks") {
    const auto pauses_for = [](const HttpResponse& response, int times) {
        Bench bench;
        bench.fail("POST", "/gists", response, times);
        bench.upload(report_from("node1"));
        CHECK(bench.posted() == one_of_each);
        return bench.pauses;
    };
    CHECK(pauses_for({429, "Retry later", {{"Retry-After", "7"}}}, 2) == std::vector<double>{7, 7});
    CHECK(pauses_for({403, R"({"message": "secondary rate limit"})"}, 3) == std::vector<double>{60, 120, 240});
    const std::string reset = std::to_string(std::time(nullptr) + 500);
    const double pause = pauses_for({403, "", {{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", reset}}}, 1).at(0);
    CHECK((pause > 300 && pause <= 501));

    Bench bench;
    bench.fail("POST", "/gists", {403, "", {{"Retry-After", "3600"}}}, 1);
    CHECK_THAT(error_of([&] { bench.upload(report_from("node1")); }).message, has("rate limit lasts 3600 s more"));
    CHECK(bench.server.state().comments.empty());
}

TEST_CASE("a token that cannot create gists puts the data in its comment") {
    Bench bench;
    CHECK(bench.upload(report_from("node1"), "app").attachment.empty());
    CHECK(bench.download().at(0).builds[0].tests.passed() == 1);
    CHECK(bench.upload(report_from("node1", 5000), "app").outcome == updated);
    CHECK(bench.posted() == std::pair<std::size_t, std::size_t>(1, 0));
    CHECK(bench.download().at(0).builds[0].unnamed_passes == 5000);
    CHECK_THAT(bench.said, has("the names of the tests that passed are left out"));
}

TEST_CASE("a large report fits the comment and is read back whole") {
    Bench bench;
    report::Report report = report_from("node1", 10'000);
    for (const std::string& name : report.builds[0].tests.suites[0].passed)
        report.builds[0].tests.failed.push_back({name + "|", "unit"});
    bench.upload(report);
    CHECK_THAT(bench.server.state().comments.at(0).body, has("9900 more, left out for length"));
    CHECK(bench.download().at(0).builds[0].tests.failed.size() == 10'000);
}

TEST_CASE("a preview is what would be sent") {
    for (const char* kind : {"github", "gitlab"}) {
        Bench bench(kind);
        Strings previewed, sent;
        ApiOptions options = bench.options("site-a");
        options.is_preview = true;
        const auto forge = bench.client(options);
        upload_report(*forge, 12, report_from("node1"));
        for (const PreviewedRequest& request : forge->api().preview()) previewed.push_back(to_json(request.body));
        CHECK(bench.server.writes() == 0);
        const std::string url = bench.upload(report_from("node1")).attachment;
        for (const HttpRequest& request : bench.server.requests()) {
            if (request.method != "GET") sent.push_back(request.body);
        }
        CHECK(replace_all(replace_all(join(previewed, "\n"), "ATTACHMENT-URL", url), "ATTACHMENT-ID", "1") ==
              join(sent, "\n"));
    }
}

TEST_CASE("the token follows no redirect to another server") {
    const HttpServer other([](const HttpRequest&) { return HttpResponse{200, R"({"login": "a", "username": "a"})"}; });
    for (const char* kind : {"github", "gitlab"}) {
        Bench bench(kind);
        bench.fail("GET", "/user", {302, "", {{"Location", other.url("/user")}}}, 1);
        CHECK(bench.client(bench.options("site-a"))->user() == "a");
        bench.fail("GET", "/user", {301, "", {{"Location", bench.server.api_url(kind) + "/user"}}}, 1);
        CHECK(bench.client(bench.options("site-a"))->user() == "site-a");
        bench.fail("POST", "", {307, "", {{"Location", other.url("/elsewhere")}}}, 1);
        CHECK_THAT(error_of([&] { bench.upload(report_from("node1")); }).message, has("is not followed"));
    }
    REQUIRE(other.requests().size() == 2);
    for (const HttpRequest& request : other.requests()) {
        for (const auto& [name, value] : request.headers) CHECK_THAT(value, !has("token-of"));
    }
}

TEST_CASE("comments of others are untrusted") {
    Bench bench;
    bench.upload(report_from("node1"));
    bench.upload(report_from("node2"));
    bench.server.edit([](auto& state) {
        state.attachments[1].files = {};
        state.comments.push_back({"quoter", "> " + state.comments[0].body});
        state.comments.push_back({"copier", state.comments[0].body});
        state.comments.push_back({"garbler", "<!-- blocksmith-report host=a digest=b data=e30= -->"});
    });
    const std::vector<report::Report> reports = bench.download();
    REQUIRE(reports.size() == 2);
    CHECK(reports[1].author == "copier");
    CHECK_THAT(bench.said, has("comment 2 by site-a cannot be read") &&
                               has("by garbler cannot be read: this is not a test report"));
    CHECK(bench.upload(report_from("node2", 3)).outcome == updated);
    CHECK(bench.download().size() == 3);
}

TEST_CASE("a change replaces the site's files of the same name and tells what it touches") {
    const TemporaryDirectory folder;
    const std::string recipe = "name = 'a'\nversion = '1'\n", plugin = "BLOCKSMITH_PLUGIN(plugin) {}";
    const Dict files{{"recipes/a/a/a-1.toml", recipe + "patches = ['fix.patch']"},
                     {"recipes/a/a/a-2.toml", recipe},
                     {"recipes/a/a/fix.patch", ""},
                     {"hooks/edited.toml", ""},
                     {"hooks/same.toml", ""},
                     {"easyblocks/a.cpp", "#include \"part.hpp\"\n" + plugin},
                     {"easyblocks/part.hpp", ""},
                     {"easyblocks/part.cpp", ""},
                     {"pyproject.toml", "[project]\n" + recipe}};
    const Revision revision{{},
                            tree_of(folder / "head", files),
                            tree_of(folder / "base", files),
                            {"easyblocks/part.cpp", "hooks/edited.toml", "pyproject.toml", "recipes/a/a/fix.patch"}};
    CHECK(edited_recipes(revision) == Strings{folder / "head/recipes/a/a/a-1.toml"});
    CHECK(unused_files(revision) == Strings{"pyproject.toml"});
    CHECK_THAT(read_file(edited_easyblocks(revision, revision.head).at(0)), has("head/easyblocks/part.cpp"));

    tree_of(folder / "site", {{"edited.toml", ""}, {"same.toml", ""}});
    Settings settings;
    settings.assign(setting::hooks, folder / "site", "test");
    const Settings after = with_tree(settings, Installation(folder / "none"), revision, revision.head);
    CHECK(after[setting::hooks] == Strings{folder / "site/same.toml", folder / "head/hooks/edited.toml"});
    CHECK(after.robot_paths() == Strings{folder / "head/recipes"});
}

TEST_CASE("a change neither gives Python hooks nor takes the site's away") {
    const TemporaryDirectory folder;
    const Dict files{
        {"hooks/eb_hooks.py", ""}, {"hooks/script.py", ""}, {"hooks/site.toml", "command = './script.py'"}};
    const Revision revision{{}, tree_of(folder / "head", files), tree_of(folder / "base", files), files.keys()};
    CHECK(unused_files(revision) == Strings{"hooks/eb_hooks.py"});

    tree_of(folder / "site", {{"site.py", ""}, {"other", ""}});
    Settings settings;
    settings.assign(setting::hooks, folder / "site/site.py", "test");
    const Settings after = with_tree(settings, Installation(folder / "none"), revision, revision.head);
    CHECK(after[setting::hooks] == Strings{folder / "site/site.py", folder / "head/hooks/site.toml"});
}

TEST_CASE("a fork is known by its remote's address") {
    for (const char* url : {"git@example.org:me/recipes.git", "https://example.org/me/recipes",
                            "ssh://git@example.org:22/me/recipes.git/"})
        CHECK(repo_in_url(url) == "me/recipes");
    CHECK(repo_in_url("https://example.org/group/sub/recipes.git") == "group/sub/recipes");
    CHECK(repo_in_url("/srv/git/recipes.git").empty());
}

TEST_CASE("a forge that lacks the optional look-ups still gets one comment") {
    Bench nameless;
    nameless.fail("GET", "/user", {404}, 100);
    nameless.upload(report_from("node1"));
    CHECK(nameless.upload(report_from("node1", 2)).outcome == updated);
    CHECK(nameless.posted() == one_of_each);

    Bench unlisted;
    unlisted.fail("GET", "/gists", {405}, 100);
    unlisted.upload(report_from("node1"));
    CHECK(unlisted.posted() == one_of_each);
}

TEST_CASE("a failure that is too large for a comment still counts as a failure") {
    report::Report report = report_from("node1");
    report.builds[0].status = report::Status::failed;
    for (int index = 0; index < 1500; ++index)
        report.builds[0].tests.failed.push_back({std::string(100, 'f') + std::to_string(index), "unit"});
    Bench bench;
    bench.upload(report, "app");
    CHECK(bench.download().at(0).builds.at(0).status == report::Status::failed);
    CHECK_THAT(bench.said, has("only the status of each build"));
}
