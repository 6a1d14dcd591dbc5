#include "invocations.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/recipes/stack.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

forge::Revision pull_request(const TestRun& run) {
    return {{"site/recipes", 12, "bbb", "aaa"}, {run.home / "trees/bbb"}, {run.home / "trees/aaa"}};
}

/// Two installed modules that are both to be rebuilt.
plan::Plan rebuild_plan() {
    plan::Plan plan;
    for (const std::string module : {"one/1", "two/1"}) {
        const auto package = std::make_shared<resolve::Package>();
        package->module = package->install_subdir = module;
        plan.nodes.push_back(
            {.module = module, .package = package, .requested = true, .state = plan::State::installed, .build = true});
    }
    return plan;
}

}  // namespace

TEST_CASE("both sides of a pull request name it, and leave the operands out") {
    TestRun run;
    run.invocation.operands = {"solver.toml"};
    const workflow::Revisions revisions(run.invocation, {pull_request(run)});
    for (const workflow::Invocation& side : {revisions.base(), revisions.head()}) {
        CHECK(side.operands.empty());
        REQUIRE(side.tested.size() == 1);
        CHECK(side.tested.front().pr == 12);
    }
}

TEST_CASE("paths in the base's tree become the head's, also in text that is not UTF-8") {
    const TestRun run;
    const workflow::Revisions revisions(run.invocation, {pull_request(run)});
    const auto effect_in = [&](const std::string& commit) {
        const std::string tree = run.home / "trees/" + commit;
        return resolve::Effect{
            .rule = "aaa", .did = {"adds " + tree + "/caf\xe9.patch"}, .build = {.before = {{tree, {tree}}}}};
    };
    CHECK(revisions.with_head_paths(effect_in("aaa")) == effect_in("bbb"));
    CHECK(revisions.with_head_paths(effect_in("ccc")) == effect_in("ccc"));
}

TEST_CASE("entries of a stack with the same options share an invocation") {
    TestRun run;
    write_file(run.home / "stack.yml", R"(easyconfigs:
  - one.eb
  - two.eb: {options: {skip-test-step: true}}
  - three.eb
)");
    run.invocation.operands = {run.home / "stack.yml"};
    const workflow::Stack stack = workflow::read_stack(run.invocation);
    REQUIRE(stack.entries.size() == 3);
    REQUIRE(stack.invocations.size() == 2);
    CHECK(stack.entries[0].invocation == stack.entries[2].invocation);
    CHECK(stack.invocations[stack.entries[1].invocation].settings[setting::skip_test_step]);
}

TEST_CASE("a resumed run leaves a finished rebuild alone, unless a setting that affects the result differs") {
    TestRun run;
    const auto planned = [&] {
        plan::Plan plan = rebuild_plan();
        workflow::continue_rebuilds(plan,
                                    [&](const std::string&) -> const workflow::Invocation& { return run.invocation; });
        return plan;
    };
    run.set(setting::rebuild, "true");
    planned();
    make_directories(run.invocation.settings.software_path() + "/one/1/easybuild");
    run.set(setting::resume, "true");
    run.set(setting::parallel, "3");
    run.set(setting::skip_test_step, "true");
    const plan::Plan resumed = planned();
    CHECK_FALSE(resumed.nodes[0].build);
    CHECK(resumed.nodes[1].build);

    run.set(setting::optarch, "GENERIC");
    const plan::Plan other = planned();
    CHECK(other.nodes[0].build);
    CHECK_THAT(other.findings.at(0).message, has("with another --optarch"));
}
