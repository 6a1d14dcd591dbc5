#include "engine/steps/queries.hpp"

#include "document/text_file.hpp"
#include "document/toml.hpp"
#include "engine/steps/base_steps.hpp"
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

Value sources(Unit& unit) {
    List files;
    for (const Unit::File& file : unit.sources)
        files.emplace_back(Dict{{"name", file.name}, {"path", file.path}, {"directory", file.directory}});
    if (!unit.sources.empty()) return files;
    for (const std::string& name : source_names(unit)) files.emplace_back(Dict{{"name", name}});
    return files;
}

Value dependencies(const Session& session, const Value& name) {
    if (name.is_none()) return session.dependencies();
    const Value found = session.dependency(name.as_text());
    return found.is_none() ? List() : List{found};
}

Value toolchain(const Session& session) {
    const recipe::ToolchainName& name = session.job.package.toolchain;
    return Dict{{"name", name.name},
                {"version", name.version},
                {"options", session.toolchain.options},
                {"families", session.toolchain.families},
                {"mpi_cmd_template", session.toolchain.mpi_cmd_template}};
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

Value look(const Unit& unit, Value query) {
    const std::string kind = query["ask"].as_text();
    if (query["path"].is_text()) query.set("path", join_path(unit.working_dir, query["path"].as_text()));
    query.set("directory", unit.working_dir);
    if (auto answer = unit.session.executor.look(query, unit.session.variables.for_unit(&unit)))
        return known(std::move(*answer));
    if (kind == "glob")
        return placeholder(List{join_path(query["path"].as_text(), "<" + query["pattern"].as_text() + ">")});
    if (kind == "which") return placeholder("<path of " + query["name"].as_text() + ">");
    if (kind == "output") return placeholder("<output of " + query["command"].as_text() + ">");
    return placeholder(kind == "read_file" ? "<content of " + query["path"].as_text() + ">" : "");
}

Value result(const Session& session, const std::string& id) {
    const Value* found = session.results.find(id);
    if (!found) throw Error::failure("no command with the id '" + id + "' has run in this step");
    if (!found->is_none()) return known(*found);
    return placeholder(Dict{{"exit_code", 0}, {"output", "<output of " + id + ">"}});
}

Value raw_parameter(Unit& unit, const std::string& name) {
    unit.read_names.emplace(name);
    return unit.parameters[name];
}

// A plan only warns, so that one can read it before agreeing to anything. No waiver stands in for the agreement.
bool require_eula(Unit& unit, const std::string& name, const std::string& link) {
    if (unit.parameter("accept_eula").truthy()) return true;
    for (const std::string& accepted : unit.session.job.settings.list("accept-eula-for")) {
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

}  // namespace

Value parsed_toml(const std::string& text) {
    Value table;
    catch_error([&] { table = to_value(parse_toml(decode_text(text, ""), "").root); });
    return table;
}

Value describe_unit(const Unit& unit) {
    const Session& session = unit.session;
    Strings easyblocks, gpus, source_paths = session.job.settings.source_paths();
    for (std::string& path : source_paths) path = absolute_path(path);
    for (const plugins::Block* block : unit.chain.lineage()) easyblocks.push_back(block->name);
    for (const host::Gpu& gpu : session.job.node.gpus)
        gpus.push_back(gpu.id.empty() ? std::to_string(gpus.size()) : gpu.id);
    return Dict{{"kind", unit.kind_name()},
                {"name", unit.name},
                {"version", unit.version},
                {"package", session.job.package.name},
                {"module", session.job.package.module},
                {"easyblocks", easyblocks},
                {"install_dir", session.layout.place.install_dir},
                {"build_dir", session.layout.build_dir},
                {"work_dir", session.layout.work_dir},
                {"data_dir", session.resources.installation().data("configs")},
                {"source_paths", source_paths},
                {"start_dir", unit.start_dir},
                {"working_dir", unit.working_dir},
                {"iteration", session.iteration},
                {"parallel", unit.parallel},
                {"memory_mib", session.job.node.memory_mib},
                {"gpus", gpus},
                {"cuda_compute_capabilities", split(unit.templates["cuda_compute_capabilities"].text_or(), ',')},
                {"amdgcn_capabilities", split(unit.templates["amdgcn_capabilities"].text_or(), ',')}};
}

Value answer_query(Unit& unit, const Value& query, const std::string& asker) {
    Session& session = unit.session;
    const std::string& kind = query["ask"].as_text();
    const auto name = [&]() -> const std::string& { return query["name"].as_text(); };
    if (kind == "parameter") return known(query["raw"].truthy() ? raw_parameter(unit, name()) : unit.parameter(name()));
    if (kind == "unit") return known(describe_unit(unit));
    if (kind == "expand") return known(unit.expand(query["text"]));
    if (kind == "sources") return known(sources(unit));
    if (kind == "dependencies") return known(dependencies(session, query["name"]));
    if (kind == "toolchain") return known(toolchain(session));
    if (kind == "toolchain_variables") return known(toolchain_variables(session));
    if (kind == "host") return known(to_value(session.job.host));
    if (kind == "setting") return known(session.job.settings.get(name()));
    if (kind == "data") return known(session.resources.data(name()));
    if (kind == "eula") return known(require_eula(unit, name(), query["link"].text_or()));
    if (kind == "matches") return known(Pattern(query["pattern"].as_text()).found_in(query["text"].as_text()));
    if (kind == "parse_toml") return known(parsed_toml(query["text"].as_text()));
    if (kind == "variable") return variable_answer(unit, name());
    if (kind == "result") return result(session, query["id"].as_text());
    if (contains(Strings{"file_type", "read_file", "glob", "which", "output"}, kind)) return look(unit, query);
    if (kind == "record") {
        session.journal.decide(query["subject"].as_text(), query["value"], query["why"].text_or(),
                               query["source"].text_or(), asker);
    } else if (kind == "report") {
        const Finding finding = finding_from_value(query);
        unit.report(finding.severity, finding.id, finding.message, query["parameter"].text_or());
    } else {
        throw Error::failure("this release of Blocksmith does not know the query '" + kind + "'");
    }
    return Dict();
}

}  // namespace blocksmith::engine
