#include "engine/steps/amend.hpp"

#include "engine/steps/missing_easyblocks.hpp"
#include "engine/steps/validation.hpp"
#include "recipe/children.hpp"
#include "system/wording.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

void set_parameter(Unit& unit, const std::string& name, const Value& value) {
    if (unit.declaration(name).is_none())
        throw Error::failure("amend sets the parameter '" + name + "', which nothing declares");
    unit.parameters.update(recipe::canonical_parameters({{name, value}}));
}

// `checksums` holds those of the sources, then those of the patches, by position.
void add_file(Unit& unit, const char* parameter, const Value& action) {
    const std::size_t sources = unit.parameters["sources"].items().size();
    List files = unit.parameters[parameter].items();
    const std::size_t position = std::string_view(parameter) == "sources" ? sources : sources + files.size();
    List checksums = unit.parameters["checksums"].items();
    if (checksums.size() < position) checksums.resize(position);
    checksums.insert(checksums.begin() + static_cast<std::ptrdiff_t>(position), action["checksum"]);
    files.push_back(action["value"]);
    set_parameter(unit, parameter, files);
    set_parameter(unit, "checksums", checksums);
}

List place_of_child(const Unit& parent, const char* list, const std::string& name, std::size_t expected) {
    const List& items = parent.parameters[list].items();
    const bool is_there =
        expected < items.size() && recipe::expand_text(items[expected]["name"].text_or(), parent.templates) == name;
    return is_there ? List{list, expected} : List{list};
}

void refuse_stand_in(const Unit& unit) {
    const plugins::Block& block = *unit.chain.lineage().front();
    if (!block.generic || unit.parameters["easyblock"].truthy() || unit.version.empty()) return;
    if (!easybuild_has_easyblock_for(unit.session.resources, unit.name)) return;
    note_stand_in(unit.session, unit.label(), unit.name);
    unit.session.journal.report(Severity::error, "generic-easyblock",
                                unit.label() + ": EasyBuild builds it with " +
                                    plugins::easybuild_class_name(unit.name) +
                                    ", which Blocksmith lacks; add --fallback-to-easybuild, or name its easyblock if " +
                                    block.name + " will do",
                                unit.path);
}

// An empty list is no option in any round.
void check_rounds(const Unit& package) {
    const std::size_t count = iteration_count(package);
    const auto check = [&](const std::string& name, std::size_t length) {
        if (length == 0 || length == count) return;
        package.report(Severity::error, "unequal-lists",
                       "'" + name + "' has " + counted(length, "item") + ", but the package is built " +
                           std::to_string(count) + " times; give one for each build, or one text for all",
                       name);
    };
    for (const std::string& name : iterated_parameters()) {
        const auto is_given = [&](const Value& round) { return round.entries().contains(name); };
        if (package.parameters[name].is_list() &&
            std::none_of(package.iterations.begin(), package.iterations.end(), is_given))
            check(name, package.parameters[name].as_list().size());
    }
    if (const std::size_t rounds = package.session.job.package.iterations.size(); rounds > 1)
        check(package.parameters["multi_deps"].truthy() ? "multi_deps" : "builddependencies", rounds);
}

void add_child(Unit& parent, Unit::Kind kind, const recipe::Child& child, const Value& action, std::size_t index) {
    const bool is_extension = kind == Unit::Kind::extension;
    if (parent.parent) throw Error::failure(parent.label() + " cannot have components or extensions of its own");
    const List place = place_of_child(parent, is_extension ? "exts_list" : "components", child.name, index);
    Dict parameters = is_extension ? recipe::extension_parameters(parent.parameters, parent.templates, child)
                                   : recipe::component_parameters(parent.parameters, child);
    std::string fallback = action["default_easyblock"].text_or();
    if (is_extension) {
        const Value mapped = parent.parameters["exts_classmap"][child.name];
        if (!parameters.contains("easyblock") && mapped.is_text()) parameters.set("easyblock", mapped);
        if (fallback.empty()) {
            // An old form names the Python module first.
            for (const std::string& name : parent.parameter("exts_defaultclass").texts()) fallback = name;
        }
    }
    const plugins::Wanted wanted{parameters["easyblock"].text_or(), child.name, child.version, fallback};
    if (!note_lack(parent.session, (is_extension ? "extension " : "component ") + child.name, wanted, place)) return;
    const auto problem = catch_error([&] {
        Unit& unit = parent.children.emplace_back(parent.session, std::move(parameters), kind, &parent, fallback);
        unit.path = place;
        unit.own_names = child.options.keys();
        for (const std::string& name :
             parent.parameters[is_extension ? "exts_default_options" : "default_component_specs"].entries().keys()) {
            if (!contains(unit.own_names, name)) unit.shared_names.push_back(name);
        }
        refuse_stand_in(unit);
        unit.has_sanity_check = is_extension || action["sanity_check"].truthy();
    });
    if (problem)
        parent.session.journal.report(
            Severity::error, "missing-easyblock",
            (is_extension ? "extension " : "component ") + child.name + ": " + problem->message, place);
}

}  // namespace

void amend(Runner& runner, Unit& unit) {
    runner.begin(unit, "amend");
    if (!validate_parameters(unit)) return;
    std::vector<Value> children;
    for (const Value& action : runner.plan(unit, "amend")) {
        const std::string& kind = action["kind"].as_text();
        if (kind == "set_parameter") set_parameter(unit, action["name"].as_text(), action["value"]);
        if (kind == "set_template") unit.extra_templates.set(action["name"].as_text(), action["value"]);
        if (kind == "add_source") add_file(unit, "sources", action);
        if (kind == "add_patch") add_file(unit, "patches", action);
        if (kind == "add_iteration" && unit.parent) throw Error::failure(unit.label() + " cannot iterate by itself");
        if (kind == "add_iteration") unit.iterations.emplace_back(action["parameters"].entries());
        if (kind == "add_component" || kind == "add_extension") {
            children.push_back(action);
        } else {
            unit.session.journal.add_action(action);
        }
    }
    unit.refresh_templates();
    if (!unit.parent) check_rounds(unit);

    std::size_t index = 0;
    for (const recipe::Child& extension : recipe::extensions_of(unit.parameters, unit.templates))
        add_child(unit, Unit::Kind::extension, extension, {}, index++);
    index = 0;
    for (const Value& action : children) {
        const recipe::Child child{action["name"].as_text(), action["version"].text_or(),
                                  recipe::canonical_parameters(action["parameters"].entries())};
        add_child(unit, action["kind"] == "add_component" ? Unit::Kind::component : Unit::Kind::extension, child,
                  action, index++);
    }
    for (Unit& child : unit.children) amend(runner, child);
}

std::size_t iteration_count(const Unit& package) {
    std::size_t count = std::max(package.session.job.package.iterations.size(), package.iterations.size());
    for (const std::string& name : iterated_parameters()) {
        if (package.parameters[name].is_list()) count = std::max(count, package.parameters[name].as_list().size());
    }
    return count;
}

}  // namespace blocksmith::engine
