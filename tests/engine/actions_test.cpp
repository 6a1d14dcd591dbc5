#include "engine/actions/action.hpp"
#include "engine/actions/file_actions.hpp"
#include "engine/actions/looks.hpp"
#include "engine/actions/planned_step.hpp"
#include "support/testing.hpp"

using namespace blocksmith;
using namespace blocksmith::engine;
using namespace blocksmith::testing;

namespace {

engine::Action parsed(const std::string& json, StepName step = StepName::build) {
    return parse_action(parse_json(json), step, "hook site");
}

std::string refusal_of(const std::string& json, StepName step = StepName::build) {
    return error_of([&] { parsed(json, step); }).render();
}

}  // namespace

TEST_CASE("an action's JSON keeps the fields that its author gave, in their order") {
    for (const char* json : {
             R"({"kind":"run","command":"make","why":"","may_fail":false,"jobs":0,"id":"build"})",
             R"({"kind":"copy","to":"b","from":"a","keep_symlinks":false,"rename":null})",
             R"({"kind":"test","suite":"s","runner":"lit","command":"c","allowances":{"other":0,"crashes":true}})",
             R"({"kind":"patch","path":"p","to":"","level":0})",
             R"({"kind":"extract","path":"a.tar","to":"b","command":"tar xf a.tar","env":{"A":1}})",
             R"({"kind":"test","suite":"s","runner":"lit","command":"c","exclusions":[{"test":"t"}],"not_run":null})",
         }) {
        CHECK(to_json(encode(parsed(json))) == json);
        CHECK(to_json(encode(decode<engine::Action>(parse_json(json)))) == json);
    }
}

TEST_CASE("a wrong action is refused with its author and its field") {
    CHECK_THAT(
        refusal_of(R"({"kind":"run","command":"rm -rf docs","directroy":"a"})"),
        has("hook site returned an action of kind 'run' in the step build, with the unknown field 'directroy'") &&
            has("did you mean 'directory'?"));
    CHECK_THAT(refusal_of(R"({"kind":"run","comand":"make"})"), has("did you mean 'command'?"));
    CHECK_THAT(refusal_of(R"({"kind":"move","from":"a"})"), has("without text in 'to'"));
    CHECK_THAT(refusal_of(R"({"kind":"run","command":"a","may_fail":"no"})"),
               has("wrong 'may_fail': expected true or false"));
    CHECK_THAT(refusal_of(R"({"kind":"set_variable","name":"A","value":"","lifetime":"ever"})"),
               has("'lifetime'") && has("step, unit, package"));
    CHECK_THAT(refusal_of(R"({"kind":"extract","path":"a","to":"b","env":{}})"), has("'env' but no 'command'"));
    CHECK_THAT(refusal_of(R"({"kind":"test","suite":"s","runner":"r","command":"c","allowed_failures":9})"),
               has("only the engine sets"));
    CHECK_THAT(refusal_of(R"({"kind":"run","command":"a","_directory":"b"})"), has("did you mean 'directory'?"));
    CHECK_THAT(refusal_of(R"({"kind":"dance"})"), has("does not know"));
    CHECK_THAT(refusal_of("3"), has("hook site returned an action without a kind"));
    CHECK_THAT(refusal_of(R"({"kind":"module_lua","text":""})"), has("it belongs in module"));
    CHECK_THAT(refusal_of(R"({"kind":"say","text":""})", StepName::check), has("changes nothing"));
}

TEST_CASE("a wrong field inside a suite's tables is refused too") {
    const auto refusal_with = [](const std::string& field) {
        return refusal_of(R"({"kind":"test","suite":"s","runner":"r","command":"c",)" + field + "}");
    };
    CHECK_THAT(refusal_with(R"("allowances":{"numercal":3})"),
               has("unknown field 'numercal' in 'allowances'") && has("did you mean 'numerical'?"));
    CHECK_THAT(refusal_with(R"("exclusions":["a",{"test":"b","wy":"c"}])"),
               has("unknown field 'wy' in 'exclusions'") && has("did you mean 'why'?"));
    CHECK_THAT(refusal_with(R"("known_failures":[{"tets":"a"}])"), has("did you mean 'test'?"));
    CHECK_THAT(refusal_with(R"("allowances":{"other":"3"})"), has("wrong 'allowances': other: expected"));
}

TEST_CASE("the engine's own fields reach hooks and come back, but no plan") {
    const engine::Action check{action::ExpectNoSecrets{{"hunter2"}}};
    CHECK(to_json(encode(check)) == R"({"kind":"expect_no_secrets"})");
    const engine::Action back = parse_action(to_plugin({check}).at(0), StepName::sanitycheck);
    CHECK(std::get<action::ExpectNoSecrets>(back.kind)._secrets == Strings{"hunter2"});
    CHECK(encode(back) == encode(check));
}

TEST_CASE("a stored action opens although it has a field of a later release") {
    CHECK(describe_action(decode<engine::Action>(parse_json(R"({"kind":"remove","path":"a","new":1})"))) == "remove a");
}

TEST_CASE("actions get ids by their kind, and absolute paths") {
    Actions actions{parsed(R"({"kind":"run","command":"a","id":"own","by":"recipe"})"),
                    parsed(R"({"kind":"copy","from":"src","to":"/lib","pattern":"*.a"})"),
                    parsed(R"({"kind":"run","command":"b"})")};
    sign(actions, "engine");
    for (engine::Action& each : actions)
        change_paths(each, [](std::string& path) { path = join_path("/build", path); });
    CHECK(encode(actions[0]) ==
          parse_json(R"({"kind":"run","command":"a","id":"own","by":"recipe","directory":"/build"})"));
    CHECK(describe_action(actions[1]) == "copy /build/src/*.a to /lib");
    CHECK(actions[2].id == "run-2");
    CHECK(step_heading(StepName::build, {.extension = "numpy", .iteration = 1}) ==
          "build of extension numpy (iteration 2)");
}

TEST_CASE("file actions change files, and expectations say what is missing") {
    const TemporaryDirectory folder;
    perform_file_action({action::Write{folder / "lib64/a.txt", "one\n"}});
    perform_file_action({action::Write{.path = folder / "lib64/a.txt", .text = "two\n", .append = true}});
    perform_file_action({action::Edit{folder / "lib64/a.txt", "t(w)o", "\\1"}});
    perform_file_action({action::Copy{folder / "lib64", folder / "share", "*.txt", "b.txt"}});
    CHECK(read_file(folder / "share/b.txt") == "one\nw\n");
    perform_file_action({action::Symlink{folder / "link", "nothing", true}});
    CHECK_FALSE(is_symlink(folder / "link"));
    CHECK_THAT(error_of([&] {
                   perform_file_action({action::Edit{folder / "share/b.txt", "x", ""}});
               }).message,
               has("matches x"));
    CHECK_THAT(error_of([&] { perform_file_action({action::Fetch{"a.tar"}}); }).message,
               has("only a build can fetch a.tar"));

    CHECK(unmet_expectation({action::ExpectFile{{Strings{"lib/a.txt"}}}}, folder.path()).empty());
    CHECK_THAT(unmet_expectation({action::ExpectFile{{Strings{"share/c.txt"}}}}, folder.path()),
               has("share/ has b.txt"));
}

TEST_CASE("a search path takes only directories that hold what it needs") {
    const TemporaryDirectory folder;
    write_file(folder / "lib/python/a.py", "");
    const auto found = [&](action::Contents needs) {
        return look_at_system({look::SearchPaths{{folder.path(), "lib"}, needs}}, {}).texts();
    };
    CHECK(found(action::Contents::files) == Strings{"lib"});
    CHECK(found(action::Contents::top_files).empty());
    CHECK(look_at_system({look::FileType{{folder / "lib"}}}, {}) == "directory");
    CHECK(look_at_system({look::FileType{{folder / "bin"}}}, {}) == "");
    CHECK(decode<look::PathType>("") == look::PathType::none);
}

TEST_CASE("the jobs of a command are read from its text") {
    CHECK(jobs_in("make", 8) == 1);
    CHECK(jobs_in("make -j 2 -j4", 8) == 4);
    CHECK(jobs_in("make -j", 8) == unlimited);
    CHECK(jobs_in("pytest -n auto", 8) == 8);
}
