#include "plugins/chain.hpp"
#include "support/testing.hpp"

#include <blocksmith/facts.hpp>
#include <blocksmith/json.hpp>

using namespace blocksmith;
using namespace blocksmith::plugins;
using namespace blocksmith::testing;

namespace {

/// The real plugins, and a stand-in for the build that they serve.
struct Chained : QueryHandler {
    explicit Chained(const Strings& names) {
        registry.load(build_path("tests/plugins/site_blocks.so"), true, {});
        registry.load(build_path("tests/plugins/sample.so"), true, {});
        Lineage lineage;
        for (const std::string& name : names) lineage.push_back(&registry.catalog.named(name, "1"));
        chain.emplace(registry, lineage, *this);
    }

    std::string answer(const Value& query, const std::string& asker) override {
        if (query["ask"] == "record") shown.push_back(asker + ": " + query["subject"].as_text());
        if (query["ask"] == "result") return reply_with(encode(CommandResult{0, output}));
        if (query["ask"] == "unit") return reply_with(encode(UnitFacts{.name = "a", .install_dir = "/i"}));
        if (query["ask"] == "parameter") throw Error::input("no parameters here", {"a.toml"});
        return "{}";
    }
    List base_step(const std::string& step) override { return {Dict{{"kind", "say"}, {"text", step}}}; }

    Registry registry;
    std::optional<Chain> chain;
    std::string output;
    Strings shown;
};

Strings field_of_each(const List& actions, const char* field) {
    Strings values;
    for (const Value& action : actions) values.push_back(action[field].text_or());
    return values;
}

}  // namespace

TEST_CASE("a step goes to the first easyblock that has it, or else to the engine") {
    Chained unit({"AroundStaged", "Staged"});
    const List build = unit.chain->step("build");
    CHECK(field_of_each(build, "kind") == Strings{"run", "run", "again", "run", "set_variable"});
    CHECK(field_of_each(build, "by") == Strings{"AroundStaged", "Staged", "Staged", "AroundStaged", "AroundStaged"});
    CHECK(field_of_each(build, "id") == Strings{"run-1", "stage", "again-1", "run-3", "set_variable-1"});
    CHECK(field_of_each(unit.chain->step("patch"), "by") == Strings{"engine"});
}

TEST_CASE("the next round goes to the easyblock that asked for it, with its state") {
    Chained unit({"AroundStaged", "Staged"});
    unit.output = "x";
    const List second = unit.chain->resume(decode<NextRound>(unit.chain->step("build").at(2)));
    const auto third = decode<NextRound>(second.back());
    CHECK(third.round == 2);
    unit.output = "xxx";
    CHECK(unit.chain->resume(third).empty());
    CHECK(field_of_each(unit.chain->step("install"), "text") == Strings{"x xxx"});
    CHECK_THAT(error_of([&] { unit.chain->resume(NextRound{}); }).message, has("only the engine makes"));
}

TEST_CASE("a hook may ask for a decision, which is then shown") {
    Chained unit({"Staged", "sample"});
    CHECK(parse_json(unit.chain->answer(Dict{{"ask", "decide"}, {"name", "audience"}}, "hook"))["value"] == "a");
    CHECK(unit.shown == Strings{"sample: audience"});
    CHECK_THAT(error_of([&] {
                   unit.chain->answer(Dict{{"ask", "decide"}, {"name", "other"}}, "hook");
               }).message,
               has("no easyblock defines the decision 'other'"));
    REQUIRE(unit.chain->find_parameter("greeting"));
    CHECK(unit.chain->find_parameter("greeting")->default_ == "hello");
    CHECK_FALSE(unit.chain->find_parameter("crates"));
}

TEST_CASE("a hook gets the step's actions and returns them with its own") {
    Chained unit({});
    const Answerer answer = [&](const Value& query) { return unit.answer(query, "hook"); };
    const List actions = unit.registry.call_hook(unit.registry.hooks.at(0), "postproc", unit.base_step("x"), answer);
    CHECK(field_of_each(actions, "path") == Strings{"", "/i/signed"});
}

TEST_CASE("a plugin's failure names it, and the engine's own comes back whole") {
    CHECK(error_of([] { Chained({"Throwing"}).chain->step("build"); }).message ==
          "easyblock Throwing's build failed: out of ideas");
    const Error refused = error_of([] { Chained({"sample"}).chain->step("configure"); });
    CHECK(refused.position.file == "a.toml");
    CHECK_THAT(refused.render(), has("in easyblock sample's configure"));

    List actions{Dict{{"command", "true"}}};
    CHECK_THAT(error_of([&] { sign(actions, "a"); }).message, has("a returned an action without a kind"));
}
