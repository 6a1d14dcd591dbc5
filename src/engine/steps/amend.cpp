#include "engine/steps/amend.hpp"

#include "engine/steps/missing_easyblocks.hpp"
#include "engine/steps/validation.hpp"
#include "recipe/children.hpp"
#include "system/wording.hpp"

#include <blocksmith/text.hpp>

#include <algorithm>
#include <utility>

namespace blocksmith::engine {
namespace {

void set_parameter(Unit& unit, const std::string& name, const Value& value) {
    if (!unit.declaration(name))
        throw Error::failure("amend sets the parameter '" + name + "', which nothing declares");
    unit.parameters.update(recipe::canonical_parameters({{name, value}}));
}

// `checksums` holds those of the sources, then those of the patches, by position.
void add_file(Unit& unit, const char* parameter, const action::AddFile& file) {
    const std::size_t sources = recipe::core::sources(unit.parameters).items().size();
    List files = unit.parameters[parameter].items();
    const std::size_t position = std::string_view(parameter) == "sources" ? sources : sources + files.size();
    List checksums = recipe::core::checksums(unit.parameters).items();
    if (checksums.size() < position) checksums.resize(position);
    checksums.insert(checksums.begin() + static_cast<std::ptrdiff_t>(position), file.checksum);
    files.push_back(file.value);
    set_parameter(unit, parameter, files);
    set_parameter(unit, "checksums", checksums);
}

List place_of_child(const Unit& parent, const char* list, const std::string& name, std::size_t expected) {
    const List& items = parent.parameters[list].items();
    const bool is_there = expected < items.size() &&
                          recipe::expand_text(recipe::core::name(items[expected]).text_or(), parent.templates) == name;
    return is_there ? List{list, expected} : List{list};
}

// An empty list is no option in any round.
void check_rounds(const Unit& package) {
    const std::size_t count = iteration_count(package);
    const auto check = [&](const std::string& name, std::size_t length) {
        if (length == 0 || length == count) return;
        package.error("unequal-lists",
                      "'" + name + "' has " + counted(length, "item") + ", but the package is built " +
                          std::to_string(count) + " times; give one for each build, or one text for all",
                      name);
    };
    for (const std::string& name : iterated_parameters()) {
        const auto is_given = [&](const Dict& round) { return round.contains(name); };
        if (package.parameters[name].is_list() && std::ranges::none_of(package.iterations, is_given))
            check(name, package.parameters[name].as_list().size());
    }
    if (const std::size_t rounds = package.session.package.iterations.size(); rounds > 1)
        check(recipe::core::multi_deps(package.parameters).truthy() ? "multi_deps" : "builddependencies", rounds);
}

void add_child(Unit& parent, UnitKind kind, const recipe::Child& child, const action::AddChild& added,
               std::size_t index) {
    const bool is_extension = kind == UnitKind::extension;
    const std::string label = enum_name(kind) + " " + child.name;
    if (parent.parent) throw Error::failure(parent.label() + " cannot have components or extensions of its own");
    const List place = place_of_child(parent, is_extension ? "exts_list" : "components", child.name, index);
    Dict parameters = is_extension ? recipe::extension_parameters(parent.parameters, parent.templates, child)
                                   : recipe::component_parameters(parent.parameters, child);
    std::string fallback = added.default_easyblock;
    if (is_extension) {
        const Value mapped = recipe::core::exts_classmap(parent.parameters)[child.name];
        if (!parameters.contains(recipe::core::easyblock.name) && mapped.is_text()) parameters.set("easyblock", mapped);
        if (fallback.empty()) {
            // An old form names the Python module first.
            for (const std::string& name : parent.parameter("exts_defaultclass").texts()) fallback = name;
        }
    }
    const plugins::Wanted wanted{recipe::core::easyblock(parameters).text_or(), child.name, child.version, fallback};
    if (!note_lack(parent.session, label, wanted, place)) return;
    const auto problem = catch_error([&] {
        Unit& unit = parent.children.emplace_back(parent.session, std::move(parameters), kind, &parent, fallback);
        unit.path = place;
        unit.own_names = child.options.keys();
        for (const std::string& name :
             parent.parameters[is_extension ? "exts_default_options" : "default_component_specs"].entries().keys()) {
            if (!contains(unit.own_names, name)) unit.shared_names.push_back(name);
        }
        refuse_stand_in(unit);
        unit.has_sanity_check = is_extension || added.sanity_check;
    });
    if (problem)
        parent.session.transcript.report(Severity::error, "missing-easyblock", label + ": " + problem->message, place);
}

void amend_children(Runner& runner, Unit& unit) {
    for (Unit& child : unit.children) {
        amend(runner, child);
        add_extensions(runner, child);
    }
}

}  // namespace

void amend(Runner& runner, Unit& unit) {
    runner.begin(unit, StepName::amend);
    if (!validate_parameters(unit)) return;
    const Actions actions = runner.plan(unit, StepName::amend);
    std::vector<std::pair<UnitKind, const action::AddChild*>> children;
    const auto apply = Overloaded{
        [&](const action::SetParameter& set) { set_parameter(unit, set.name, set.value); },
        [&](const action::SetTemplate& set) { unit.extra_templates.set(set.name, set.value); },
        [&](const action::AddSource& file) { add_file(unit, "sources", file); },
        [&](const action::AddPatch& file) { add_file(unit, "patches", file); },
        [&](const action::AddIteration& round) {
            if (unit.parent) throw Error::failure(unit.label() + " cannot iterate by itself");
            unit.iterations.push_back(round.parameters);
        },
        [&](const action::AddComponent& child) { children.emplace_back(UnitKind::component, &child); },
        [&](const action::AddExtension& child) { children.emplace_back(UnitKind::extension, &child); },
        [](const action::NotOnlyIn<StepName::amend> auto&) {},
    };
    for (const Action& action : actions) {
        std::visit(apply, action.kind);
        if (!action.is<action::AddComponent, action::AddExtension>()) unit.session.transcript.add_action(action);
    }
    unit.refresh_templates();
    if (!unit.parent) check_rounds(unit);

    std::size_t index = 0;
    for (const auto& [kind, added] : children)
        add_child(unit, kind, {added->name, added->version, recipe::canonical_parameters(added->parameters)}, *added,
                  index++);
    amend_children(runner, unit);
}

void add_extensions(Runner& runner, Unit& unit) {
    if (!unit.is_usable) return;
    std::list<Unit> others = std::exchange(unit.children, {});
    std::size_t index = 0;
    for (const recipe::Child& extension : recipe::extensions_of(unit.parameters, unit.templates))
        add_child(unit, UnitKind::extension, extension, {}, index++);
    amend_children(runner, unit);
    unit.children.splice(unit.children.end(), others);
}

std::size_t iteration_count(const Unit& package) {
    std::size_t count = std::max(package.session.package.iterations.size(), package.iterations.size());
    for (const std::string& name : iterated_parameters()) {
        if (package.parameters[name].is_list()) count = std::max(count, package.parameters[name].as_list().size());
    }
    return count;
}

}  // namespace blocksmith::engine
