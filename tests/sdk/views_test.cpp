#include "support/testing.hpp"

#include <blocksmith/step.hpp>
#include <blocksmith/version_tables.hpp>

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

/// A stand-in for the engine, with one answer for each kind of query.
struct Answers {
    explicit Answers(const char* json) : values(parse_json(json)) {}

    static void ask(void* self, const char* query, std::size_t length, blocksmith_receive receive, void* receiver) {
        auto& answers = *static_cast<Answers*>(self);
        ++answers.queries;
        const std::string reply =
            to_json(Dict{{"value", answers.values[parse_json({query, length})["ask"].as_text()]}});
        receive(receiver, reply.data(), reply.size());
    }

    Value values;
    int queries = 0;
    blocksmith_engine engine{sizeof(blocksmith_engine), this, ask};
};

constexpr const char* node = R"({"host": {"name": "n1", "origin": "profile", "cores": 8, "os": {"name": "Rocky"},
    "cpu": {"arch": "x86_64", "vendor": "amd", "features": ["avx2"]}, "from_the_future": 1,
    "gpus": [{"vendor": "nvidia", "compute_capability": "8.0"}], "unavailable_gpus": [{"name": "K80", "hidden": true}]},
    "toolchain": {"name": "foss", "options": {"pic": true, "debug": null, "cstd": "c99"}, "families": {"mpi": "OpenMPI"}},
    "unit": {"kind": "extension", "name": "numpy", "parallel": 4, "work_dir": "/w"}})";

struct Limit {
    std::string versions;
    int most = 0;
    BLOCKSMITH_FIELDS(versions, required(most))
};

struct Limits {
    std::vector<Limit> limits;
    BLOCKSMITH_FIELDS(limits)
};

}  // namespace

TEST_CASE("the host, the toolchain and the unit are structs that are asked for once") {
    Answers answers(node);
    Context context(answers.engine, {});
    CHECK(context.host().origin == host::Origin::profile);
    CHECK(context.host().cpu.vendor == "amd");
    CHECK(context.host().gpus.at(0).compute_capability == "8.0");
    CHECK(context.host().unavailable_gpus.at(0).gpu.name == "K80");

    const Toolchain& toolchain = context.toolchain();
    CHECK_FALSE(context.toolchain().is_system());
    CHECK((toolchain.options.pic && !toolchain.options.debug && toolchain.options.rpath));
    CHECK(toolchain.options.all["cstd"] == "c99");
    CHECK(toolchain.families.mpi == "OpenMPI");
    CHECK(toolchain.families.blas.empty());

    CHECK(context.unit().work_dir == "/w");
    CHECK(context.is_extension());
    CHECK(context.parallel() == 4);
    CHECK(answers.queries == 3);
}

TEST_CASE("a view is also a table, in which only a key that cannot exist is an error") {
    Answers answers(node);
    Context context(answers.engine, {});
    CHECK(context.host()["cpu"]["vendor"] == "amd");
    CHECK(context.host()["cpu"]["model"].is_none());
    CHECK(context.host()["from_the_future"] == 1);
    CHECK(context.toolchain()["families"]["blas"].is_none());
    CHECK(context.toolchain()["options"]["of_a_site"].is_none());
    CHECK(context.unit("work_dir") == "/w");

    const Value copy = context.host();  // NOLINT(performance-unnecessary-copy-initialization)
    CHECK_THROWS_WITH(copy["cpu"]["vender"], "it looks up the unknown key 'vender'");
    CHECK_THROWS_AS(copy["cpus"], UnknownKey);
    CHECK_THROWS_AS(copy["os"]["release"], UnknownKey);
    CHECK_THROWS_AS(copy["gpus"].items().at(0)["capability"], UnknownKey);
    CHECK_THROWS_AS(copy["unavailable_gpus"].items().at(0)["why"], UnknownKey);
    CHECK_THROWS_AS(context.toolchain()["families"]["compilers"], UnknownKey);
    CHECK_THROWS_AS(context.unit("workdir"), UnknownKey);
}

TEST_CASE("data, decisions and state are read into structs") {
    Answers answers(R"({"data": {"limits": [{"versions": "<2", "most": 1}, {"versions": "<3", "most": 2}]},
                        "decide": {"limits": [{}]}})");
    Step step(answers.engine, Dict{{"name", "build"}});
    CHECK(row_for(step.data<Limits>("a.toml").limits, "2.0").value_or(Limit{}).most == 2);
    CHECK_FALSE(row_for(step.data<Limits>("a.toml").limits, "3"));
    CHECK(answers.queries == 1);
    CHECK_THROWS_WITH(step.decide<Limits>("sizes"), "sizes: limits: most: it is missing");

    CHECK(step.state<Limit>().most == 0);
    step.remember(Limit{"*", 7});
    CHECK(Step(answers.engine, step.reply()).state<Limit>().most == 7);
}

TEST_CASE("an action's methods read and write the protocol's fields") {
    Answers answers("{}");
    Step step(answers.engine, parse_json(R"({"actions": [
        {"kind": "extract", "path": "a.tgz", "to": "b", "command": "tar", "directory": "b", "new": 1}]})"));
    Action& unpack = step.actions().front();
    CHECK((unpack.is(ActionKind::extract) && !unpack.is(ActionKind::run)));
    CHECK(unpack.kind() == "extract");
    CHECK(unpack.path() == "a.tgz");
    CHECK(unpack.pattern().empty());
    CHECK(unpack.extract_to("c").strip_components(1).fields() ==
          parse_json(R"({"kind": "extract", "path": "a.tgz", "to": "c", "new": 1, "strip_components": 1})"));

    const Action& suite = step.test("s", "plain", "true").exclusions({{"t", "slow"}}).allow_failures(1, 2).needs_gpus();
    CHECK(suite.fields() == parse_json(R"({"kind": "test", "suite": "s", "runner": "plain", "command": "true",
        "exclusions": [{"test": "t", "why": "slow"}], "allowances": {"other": 1, "numerical": 2}, "gpus": true})"));
}
