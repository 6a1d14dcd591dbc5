#include "cluster/order.hpp"
#include "cluster/pins.hpp"
#include "cluster/tracking.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

TEST_CASE("a submission of the first release opens, and tells how its jobs ended") {
    const TemporaryDirectory state;
    make_directories(state / "s1");
    const auto task = [](const std::string& number, const std::string& needs) {
        return R"({"name": "app/)" + number + R"(", "node_type": "", "recipe": "", "module_file": "", "needs": [)" +
               needs + R"(], "comment": "", "stem": "s1/)" + number + R"(", "was_queued": false, "job": ""})";
    };
    const auto submit = [&](const Strings& tasks) {
        write_file(state / "s1/submission.json", R"({"format": 1, "command": "", "always_run": false, "changes": [],
            "node_types": {"": {"host": {"name": "login"}, "installed": []}}, "tasks": [)" +
                                                     join(tasks, ",") + "]}");
        return cluster::Submission::open(state.path(), "");
    };
    write_file(state / "s1/0.job.json", R"({"format": 1, "job": "7", "state": "TIMEOUT", "ended": true})");
    write_file(state / "s1/2.job.json", R"({"format": 1, "job": "8", "state": "", "ended": false})");
    write_file(state / "s1/3.job.json", R"({"format": 1, "job": "9", "state": "SUSPENDED", "ended": false})");
    const auto statuses = statuses_of(submit({task("0", ""), task("1", "0"), task("2", ""), task("3", "")}));
    CHECK(counts_text(statuses) == "1 pending, 1 running, 1 failed, 1 skipped");
    CHECK_THAT(statuses[0].why, has("out of time"));
    CHECK(statuses[1].why == "it needs app/0, which failed");
    CHECK(error_of([&] { submit({task("0", "0")}); }).message == "this is damaged: a task needs a later one");
}

TEST_CASE("an order of the first release is read and written whole") {
    const std::string common =
        R"("node_type": "zen2", "changes": [{"repo": "a/b", "pr": 12, "commit": "h", "base": "b"}],
        "rules": {"id": "1"}, "site_files": {}, "has_secrets": false, "comment": "tag",
        "settings": {"home": "/h", "values": {"robot": true}, "origins": {}, "robot_arguments": []}})";
    for (const std::string kind : {
             R"({"kind": "install", "module": "a/1", "recipe": "/a.eb", "files": {"/a.eb": "2"}, "applied_rules": {},
                 "needs": ["b/1"], "planned_processor": "zen2",)",
             R"({"kind": "test-pr", "operands": ["12", "/a.eb"], "options": {"compare-base": true, "scratch": "/s"},
                 "revisions": [{"repo": "a/b", "pr": 12, "commit": "h", "base_commit": "b", "changed": ["a.eb"],
                                "head": {"folder": "/h", "files": ["a.eb"]}, "base": {"folder": "", "files": []}}],)"}) {
        const Value stored = parse_json(kind + common);
        CHECK(encode(decode<cluster::Order>(stored)) == stored);
    }
}

TEST_CASE("an order pins the Python hooks, and what goes into every module") {
    const TemporaryDirectory site;
    const Strings files{site / "footer.lua", site / "header.lua", site / "hooks.py"};
    Settings settings;
    settings.assign(setting::modules_footer, files[0], "test");
    settings.assign(setting::modules_header, files[1], "test");
    settings.assign(setting::hooks, files[2], "test");
    for (const std::string& file : files) write_file(file, "");
    const cluster::Digests submitted = cluster::site_files(settings);
    for (const std::string& file : files) write_file(file, "\n");
    CHECK(cluster::differences(submitted, cluster::site_files(settings)) == files);
}
