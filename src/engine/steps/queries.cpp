#include "engine/steps/queries.hpp"

#include "document/text_file.hpp"
#include "document/toml.hpp"
#include "engine/steps/base_steps.hpp"
#include "engine/steps/query_kinds.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::engine {
namespace {

Value known(Value value) {
    Dict reply;
    reply.append("value", std::move(value));
    return reply;
}

Value placeholder(Value value) {
    return Dict{{"value", std::move(value)}, {"unknown", true}};
}

std::vector<SourceFile> source_files(Unit& unit) {
    std::vector<SourceFile> files = unit.sources;
    for (std::string& name : files.empty() ? source_names(unit) : Strings()) files.push_back({std::move(name)});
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

Value variable_answer(const Unit& unit, const std::string& name) {
    const Variables& variables = unit.session.variables;
    if (!variables.is_known(name, &unit)) return placeholder("<$" + name + ">");
    return known(value_of(variables.for_unit(&unit), name));
}

template <class Question>
Value look_for(const Unit& unit, Question question) {
    if constexpr (requires { question.path; }) question.path = join_path(unit.working_dir, question.path);
    if (auto answer = unit.session.executor.look({question, unit.working_dir}, unit.session.variables.for_unit(&unit)))
        return known(std::move(*answer));
    return placeholder(Overloaded{
        [](const look::FileType&) { return ""; },
        [](const look::ReadFile& file) { return "<content of " + file.path + ">"; },
        [](const look::Glob& glob) { return List{join_path(glob.path, "<" + glob.pattern + ">")}; },
        [](const look::Which& program) { return "<path of " + program.name + ">"; },
        [](const look::Output& of) { return "<output of " + of.command + ">"; },
    }(question));
}

Value result(const Session& session, const std::string& id) {
    const auto found = session.results.find(id);
    if (found == session.results.end())
        throw Error::failure("no command with the id '" + id + "' has run in this step");
    return found->second ? known(encode(found->second))
                         : placeholder(encode(CommandResult{0, "<output of " + id + ">"}));
}

Value raw_parameter(Unit& unit, const std::string& name) {
    unit.read_names.emplace(name);
    return unit.parameters[name];
}

// A plan only warns, so that one can read it before agreeing to anything. No waiver stands in for the agreement.
bool require_eula(Unit& unit, const std::string& name, const std::string& link) {
    if (unit.parameter("accept_eula").truthy()) return true;
    for (const std::string& accepted : unit.session.job.settings[setting::accept_eula_for]) {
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

UnitFacts describe_unit(const Unit& unit) {
    const Session& session = unit.session;
    Strings easyblocks, gpus, source_paths = session.job.settings.source_paths();
    for (std::string& path : source_paths) path = absolute_path(path);
    for (const plugins::Block* block : unit.chain.lineage()) easyblocks.push_back(block->name);
    for (const host::Gpu& gpu : session.job.node.gpus)
        gpus.push_back(gpu.id.empty() ? std::to_string(gpus.size()) : gpu.id);
    // Templates of the same names hold what is in effect.
    const auto capabilities = [&](const recipe::core::Reader& of) { return split(of(unit.templates).text_or(), ','); };
    return {.kind = unit.kind,
            .name = unit.name,
            .version = unit.version,
            .package = session.job.package.name,
            .module = session.job.package.module,
            .easyblocks = std::move(easyblocks),
            .install_dir = session.layout.place.install_dir,
            .build_dir = session.layout.build_dir,
            .work_dir = session.layout.work_dir,
            .data_dir = session.resources.installation().data("configs"),
            .source_paths = std::move(source_paths),
            .start_dir = unit.start_dir,
            .working_dir = unit.working_dir,
            .iteration = static_cast<int>(session.iteration),
            .parallel = unit.parallel,
            .memory_mib = session.job.node.memory_mib,
            .gpus = std::move(gpus),
            .cuda_compute_capabilities = capabilities(recipe::core::cuda_compute_capabilities),
            .amdgcn_capabilities = capabilities(recipe::core::amdgcn_capabilities)};
}

Value answer_query(Unit& unit, const Value& query, const std::string& asker) {
    Session& session = unit.session;
    query::Kind kind;
    if (!decode_tagged("ask", query, kind))
        throw Error::failure("this release of Blocksmith does not know the query '" +
                             decode<query::Unknown>(query).ask + "'");
    const auto answer = Overloaded{
        [&](const query::Parameter& q) { return known(q.raw ? raw_parameter(unit, q.name) : unit.parameter(q.name)); },
        [&](const query::Unit&) { return known(encode(describe_unit(unit))); },
        [&](const query::Expand& q) { return known(unit.expand(q.text)); },
        [&](const query::Sources&) { return known(encode(source_files(unit))); },
        [&](const query::Dependencies& q) { return known(dependencies(session, q.name)); },
        [&](const query::Toolchain&) { return known(encode(session.toolchain.facts)); },
        [&](const query::ToolchainVariables&) { return known(toolchain_variables(session)); },
        [&](const query::Host&) { return known(encode(session.job.host)); },
        [&](const query::Setting& q) { return known(session.job.settings.value(setting_named(q.name))); },
        [&](const query::Data& q) { return known(session.resources.data(q.name)); },
        [&](const query::Eula& q) { return known(require_eula(unit, q.name, q.link)); },
        [&](const query::Matches& q) { return known(Pattern(q.pattern).found_in(q.text)); },
        [&](const query::ParseToml& q) { return known(parsed_toml(q.text)); },
        [&](const query::Variable& q) { return variable_answer(unit, q.name); },
        [&](const query::Result& q) { return result(session, q.id); },
        [&](const query::Record& q) {
            session.transcript.decide(q.subject, q.value, q.why, q.source, asker);
            return Dict();
        },
        [&](const query::Report& q) {
            unit.report(q.severity, q.id, q.message, q.parameter);
            return Dict();
        },
        [&](const action::OneOf<look::FileType, look::ReadFile, look::Glob, look::Which, look::Output> auto& q) {
            return look_for(unit, q);
        },
    };
    return std::visit<Value>(answer, kind);
}

}  // namespace blocksmith::engine
