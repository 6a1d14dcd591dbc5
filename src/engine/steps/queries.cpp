// What an easyblock or hook may ask about a unit, as docs/plugin-protocol.md describes it.

#include "document/text_file.hpp"
#include "document/toml.hpp"
#include "engine/steps/unit.hpp"
#include "recipe/sources.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith::engine {
namespace {

namespace query {

using action::Tag;

// clang-format off
struct OfName { std::string name; BLOCKSMITH_FIELDS(required(name)) };
struct Setting : OfName { static constexpr Tag tag = "setting"; };
struct Data : OfName { static constexpr Tag tag = "data"; };
struct Variable : OfName { static constexpr Tag tag = "variable"; };
struct Unit { static constexpr Tag tag = "unit"; };
struct Sources { static constexpr Tag tag = "sources"; };
struct Toolchain { static constexpr Tag tag = "toolchain"; };
struct ToolchainVariables { static constexpr Tag tag = "toolchain_variables"; };
struct Host { static constexpr Tag tag = "host"; };
struct Expand { static constexpr Tag tag = "expand"; Value text; BLOCKSMITH_FIELDS(text) };
struct ParseToml { static constexpr Tag tag = "parse_toml"; std::string text; BLOCKSMITH_FIELDS(required(text)) };
struct Result { static constexpr Tag tag = "result"; std::string id; BLOCKSMITH_FIELDS(required(id)) };
// clang-format on

struct Parameter {
    static constexpr Tag tag = "parameter";
    std::string name;
    bool raw = false;
    BLOCKSMITH_FIELDS(required(name), raw)
};

struct Dependencies {
    static constexpr Tag tag = "dependencies";
    std::optional<std::string> name;
    BLOCKSMITH_FIELDS(name)
};

struct Eula {
    static constexpr Tag tag = "eula";
    std::string name, link;
    BLOCKSMITH_FIELDS(required(name), link)
};

struct Matches {
    static constexpr Tag tag = "matches";
    std::string pattern, text;
    BLOCKSMITH_FIELDS(required(pattern), required(text))
};

struct Record {
    static constexpr Tag tag = "record";
    std::string subject, why, source;
    Value value;
    BLOCKSMITH_FIELDS(required(subject), value, why, source)
};

struct Report {
    static constexpr Tag tag = "report";
    Severity severity = Severity::error;
    std::string id, message, parameter;
    BLOCKSMITH_FIELDS(severity, id, message, parameter)
};

/// The most frequent first.
using Kind = std::variant<Parameter, Unit, Dependencies, Record, Toolchain, Variable, Expand, Setting, Data, Host,
                          Sources, ToolchainVariables, Eula, Matches, ParseToml, Result, Report, look::FileType,
                          look::ReadFile, look::Glob, look::Which, look::Output>;

/// To name a query that is none of these.
struct Unknown {
    std::string ask;
    BLOCKSMITH_FIELDS(ask)
};

}  // namespace query

std::string known(const Value& value) {
    return plugins::reply_with(value);
}

std::string placeholder(const Value& value) {
    return to_json(Dict{{"value", value}, {"unknown", true}});
}

std::vector<SourceFile> source_files(Unit& unit) {
    std::vector<SourceFile> files = unit.sources;
    const Value written = files.empty() ? unit.parameter("sources") : Value();
    for (const Value& source : written.items()) files.push_back({recipe::file_name_of(source)});
    return files;
}

Value dependencies(const Session& session, const std::optional<std::string>& name) {
    if (!name) return encode(session.dependencies());
    const std::optional<Dependency> found = session.dependency(*name);
    return found ? List{encode(*found)} : List();
}

Value toolchain_variables(const Session& session) {
    Dict variables;
    for (const toolchain::Variable& variable : session.toolchain.variables)
        variables.set(variable.name, variable.value);
    return variables;
}

std::string variable_answer(const Unit& unit, const std::string& name) {
    const Variables& variables = unit.session.variables;
    if (!variables.is_known(name, &unit)) return placeholder("<$" + name + ">");
    return known(variables.value_for(name, &unit));
}

template <class Question>
std::string look_for(const Unit& unit, Question question) {
    Executor& executor = unit.session.executor;
    Environment environment;
    if constexpr (requires { question.path; }) {
        question.path = join_path(unit.current_dir, question.path);
    } else if (executor.needs_environment()) {
        environment = unit.session.variables.for_unit(&unit);
    }
    if (auto answer = executor.look({question, unit.current_dir}, environment)) return known(*answer);
    return placeholder(Overloaded{
        [](const look::FileType&) { return ""; },
        [](const look::ReadFile& file) { return "<content of " + file.path + ">"; },
        [](const look::Glob& glob) { return List{join_path(glob.path, "<" + glob.pattern + ">")}; },
        [](const look::Which& program) { return "<path of " + program.name + ">"; },
        [](const look::Output& of) { return "<output of " + of.command + ">"; },
    }(question));
}

std::string result(const Session& session, const std::string& id) {
    const auto found = session.results.find(id);
    if (found == session.results.end())
        throw Error::failure("no command with the id '" + id + "' has run in this step");
    return found->second ? known(encode(found->second))
                         : placeholder(encode(CommandResult{0, "<output of " + id + ">"}));
}

Value raw_parameter(Unit& unit, const std::string& name) {
    unit.note_read(name);
    return unit.parameters[name];
}

// A plan only warns, so that one can read it before agreeing to anything. No waiver stands in for the agreement.
bool require_eula(Unit& unit, const std::string& name, const std::string& link) {
    if (unit.parameter("accept_eula").truthy()) return true;
    for (const std::string& accepted : unit.session.settings[setting::accept_eula_for]) {
        if (matches_wildcard(accepted, name)) return true;
        const auto match = Pattern(accepted.starts_with('*') ? "." + accepted : accepted).search(name);
        if (match && match->begin == 0 && match->end > 0) return true;
    }
    const std::string message = "installing needs your agreement to the licence of " + name +
                                (link.empty() ? "" : " (" + link + ")") + "; give it with --accept-eula-for=" + name;
    if (unit.session.executor.stops_at_errors()) throw Error::failure(message);
    unit.report(Severity::warning, "eula-not-accepted", message);
    return false;
}

Value parsed_toml(const std::string& text) {
    Value table;
    catch_error([&] { table = to_value(parse_toml(decode_text(text, ""), "").root); });
    return table;
}

}  // namespace

UnitFacts Unit::facts() const {
    Strings easyblocks, gpus, source_paths = session.settings.source_paths();
    for (std::string& path : source_paths) path = absolute_path(path);
    for (const plugins::Block* block : chain.lineage()) easyblocks.push_back(block->name);
    for (const host::Gpu& gpu : session.job.node.gpus)
        gpus.push_back(gpu.id.empty() ? std::to_string(gpus.size()) : gpu.id);
    // Templates of the same names hold what is in effect.
    const auto capabilities = [&](const recipe::core::Reader& of) { return split(of(templates).text_or(), ','); };
    return {.kind = kind,
            .name = name,
            .version = version,
            .package = session.package.name,
            .module = session.package.module,
            .easyblocks = std::move(easyblocks),
            .install_dir = session.install_dir,
            .build_dir = session.layout.build_dir,
            .work_dir = session.layout.work_dir,
            .data_dir = session.resources.installation.data("configs"),
            .source_paths = std::move(source_paths),
            .start_dir = start_dir,
            .working_dir = current_dir,
            .iteration = static_cast<int>(session.iteration),
            .parallel = parallel,
            .memory_mib = session.job.node.memory_mib,
            .gpus = std::move(gpus),
            .cuda_compute_capabilities = capabilities(recipe::core::cuda_compute_capabilities),
            .amdgcn_capabilities = capabilities(recipe::core::amdgcn_capabilities)};
}

std::string Unit::answer(const Value& query, const std::string& asker) {
    query::Kind asked;
    if (!decode_tagged("ask", query, asked))
        throw Error::failure("this release of Blocksmith does not know the query '" +
                             decode<query::Unknown>(query).ask + "'");
    const auto answer = Overloaded{
        [&](const query::Parameter& q) { return known(q.raw ? raw_parameter(*this, q.name) : parameter(q.name)); },
        [&](const query::Unit&) {
            if (UnitFacts now = facts(); told_facts_reply_.empty() || now != told_facts_) {
                told_facts_reply_ = known(encode(now));
                told_facts_ = std::move(now);
            }
            return told_facts_reply_;
        },
        [&](const query::Expand& q) { return known(expand(q.text)); },
        [&](const query::Sources&) { return known(encode(source_files(*this))); },
        [&](const query::Dependencies& q) { return known(dependencies(session, q.name)); },
        [&](const query::Toolchain&) { return known(encode(session.toolchain.facts)); },
        [&](const query::ToolchainVariables&) { return known(toolchain_variables(session)); },
        [&](const query::Host&) { return known(encode(session.job.host)); },
        [&](const query::Setting& q) { return known(session.settings.value(setting_named(q.name))); },
        [&](const query::Data& q) { return known(session.resources.data(q.name)); },
        [&](const query::Eula& q) { return known(require_eula(*this, q.name, q.link)); },
        [&](const query::Matches& q) { return known(Pattern(q.pattern).found_in(q.text)); },
        [&](const query::ParseToml& q) { return known(parsed_toml(q.text)); },
        [&](const query::Variable& q) { return variable_answer(*this, q.name); },
        [&](const query::Result& q) { return result(session, q.id); },
        [&](const query::Record& q) {
            session.transcript.decide(q.subject, q.value, q.why, q.source, asker);
            return "{}";
        },
        [&](const query::Report& q) {
            report(q.severity, q.id, q.message, q.parameter);
            return "{}";
        },
        [&](const OneOf<look::FileType, look::ReadFile, look::Glob, look::Which, look::Output> auto& q) {
            return look_for(*this, q);
        },
    };
    return std::visit<std::string>(answer, asked);
}

}  // namespace blocksmith::engine
