#include "support/site.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// A shell script for the build step, in hooks/.
void write_hook(const Site& site, const std::string& script, const std::string& more = {}) {
    site.write("hooks/hook.sh", "#!/bin/sh\n" + script + "\n");
    site.write("hooks/site.toml",
               "[[script]]\nid = 'mine'\nwhy = 'A test'\ncommand = './hook.sh'\nsteps = ['build']\n" + more);
}

std::string hello(const Site& site) {
    return site.recipe("hello/1.0", site.c_package("hello", "1.0"));
}

}  // namespace

TEST_CASE("a script hook gets the step as JSON and its edits are carried out under its name") {
    Site site;
    site.environment["GITHUB_TOKEN"] = "not-for-hooks";
    const std::string recipe = hello(site);
    write_hook(site, R"(cat > input.json; env > environment.txt
echo '{"edits": [{"change": "build", "set": {"command": "make && echo $MARK > mark", "env": {"MARK": "edited"}}},
                 {"add": {"kind": "run", "command": "cp mark )" +
                         site.path("mark") + R"("}, "after": "build"}],
       "findings": [{"severity": "warning", "message": "look here"}]}')");
    CHECK_THAT(site.succeed({"install", recipe, "--hooks", "hooks", "--host", "zen2"}).errors, has("look here [mine]"));
    CHECK(read_file(site.path("mark")) == "edited\n");

    const Value input = parse_json(read_file(site.path("hooks/input.json")));
    CHECK(input["step"] == "build");
    CHECK(input["unit"]["name"] == "hello");
    CHECK(input["host"]["cpu"]["microarchitecture"] == "zen2");
    CHECK_THAT(read_file(site.path("hooks/environment.txt")), !has("not-for-hooks"));
    CHECK(first_command(site.explain(recipe, {"--hooks", "hooks"}), "build")["edited_by"] ==
          Value(Strings{"hook mine"}));

    write_hook(site, "exit 0");
    CHECK(site.succeed({"plan", recipe, "--hooks", "hooks", "--json"}).json()["modules"].items().at(0)["state"] ==
          "changed");
}

TEST_CASE("a script hook that misbehaves fails the install by name") {
    const Site site;
    const std::string recipe = hello(site);
    for (const Strings& each : std::vector<Strings>{
             {"sleep 600", "ran out of time", "time_limit_seconds = 0.2"},
             {"echo broken >&2; exit 3", "broken", ""},
             {R"(echo '{"findings": [{"severity": "warn", "message": "a"}]}')", "a finding needs", ""},
             {R"(echo '{"findings": [{"severity": "note", "message": "a", "ids": "b"}]}')", "did you mean 'id'?", ""},
             {R"(echo '{"edits": [{"change": "build", "set": {"comand": "a"}}]}')", "did you mean 'command'?", ""},
             {R"(echo '{"edits": [{"change": "build", "set": {"command": 3}}]}')", "without text in 'command'", ""},
             {R"(echo '{"edits": [{"add": {"kind": "run", "command": "rm -rf docs", "directroy": "a"}}]}')",
              "did you mean 'directory'?", ""},
             {"yes", "printed more than 16 MiB", "time_limit_seconds = 3600"},
             {"yes >&2", "printed more than 16 MiB", "time_limit_seconds = 3600"},
             {R"(echo '{"edits": ['; seq -s, 10001; echo ']}')", "more than 10000 edits", ""},
             {"echo Hello", "is not JSON", ""},
             {"echo '[]'", "must be a JSON object", ""},
             {R"(echo '{"edit": []}')", "not 'edit'", ""},
             {R"(echo '{"edits": [{"remove": "nothing"}]}')", "no action has the id", ""},
             {R"(echo '{"edits": [{"add": {"kind": "dance"}}]}')", "'dance'", ""}}) {
        INFO(each[0]);
        write_hook(site, each[0], each[2]);
        const Ran ran = site.blocksmith({"install", recipe, "--hooks", "hooks"});
        CHECK(ran.status == 1);
        CHECK_THAT(ran.all(), has("hook mine") && has(each[1]));
        CHECK_FALSE(path_exists(site.module_file("hello/1.0")));
    }
    write_hook(site, "exit 1", "when.name = 'other'");
    site.succeed({"check", recipe, "--hooks", "hooks"});
}

TEST_CASE("the example script hook keeps CMake offline") {
    const Site site;
    const std::string recipe = site.recipe("solver/1.0", "easyblock = 'CMakeMake'\nprebuildopts = 'wget data.tar && '");
    const Value plan = site.explain(recipe, {"--hooks", source_path("hooks/examples/no_downloads.toml")});
    CHECK_THAT(commands_in(plan, "configure"), has("cmake -DFETCHCONTENT_FULLY_DISCONNECTED=ON "));
    CHECK(contains(findings_in(plan), "warning no-downloads"));
}

TEST_CASE("the example C++ hook is compiled on demand and installs the licence") {
    const Site site;
    const std::string recipe =
        site.recipe("text/1.0", "easyblock = 'Tarball'\nsanity_check_paths = {files = ['README'], dirs = []}\n" +
                                    site.archive("text-1.0", {{"README", "Hello"}, {"COPYING", "Yours"}}));
    site.succeed({"install", recipe, "--hooks", source_path("hooks/examples")});
    CHECK(read_file(site.installed("text/1.0/share/licenses/text/COPYING")) == "Yours");
    CHECK_THAT(
        site.succeed({"diff", recipe, "--other-include-easyblocks", source_path("hooks/examples/keep_licenses.cpp")})
            .output,
        has("+ copy ") && has("(hook keep-licenses)"));
}
