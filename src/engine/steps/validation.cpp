#include "engine/steps/validation.hpp"

#include "engine/executors/path_guard.hpp"
#include "engine/steps/sanity.hpp"
#include "plugins/easybuild_easyblocks.hpp"
#include "recipe/keys.hpp"
#include "recipe/parameters.hpp"
#include "system/lists.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::engine {
namespace {

bool is_extension_key(const Unit& unit, const std::string& name) {
    return unit.kind == UnitKind::extension && contains(Strings{"modulename", "nosource", "source_tmpl"}, name);
}

// An escape can write one, and the system would take a path or command to end there.
bool holds_zero_byte(const Value& value) {
    if (value.is_text()) return value.as_text().find('\0') != std::string::npos;
    if (value.is_list()) return std::ranges::any_of(value.as_list(), holds_zero_byte);
    return value.is_dict() &&
           std::ranges::any_of(value.as_dict(), [](const Entry& entry) { return holds_zero_byte(entry.value); });
}

/// Whether 85% of their letters are the same, in the same order. From there on EasyBuild refuses a name too.
bool is_likely_misspelling(std::string_view name, std::string_view parameter) {
    constexpr std::size_t percent = 85;
    const auto is_enough = [&](std::size_t shared) {
        return 200 * shared >= percent * (name.size() + parameter.size());
    };
    if (!is_enough(std::min(name.size(), parameter.size()))) return false;
    std::vector<std::size_t> shared(parameter.size() + 1);
    for (const char letter : to_lower(name)) {
        const std::vector<std::size_t> before = shared;
        for (std::size_t at = 0; at < parameter.size(); ++at)
            shared[at + 1] = letter == parameter[at] ? before[at] + 1 : std::max(before[at + 1], shared[at]);
    }
    return is_enough(shared.back());
}

/// Whether EasyBuild would build without it, as we would.
bool is_stray_variable(const Unit& unit, const std::string& name, Strings known) {
    const auto& lacking = plugins::EasyBuildEasyblocks::of(unit.session.resources.installation).lacking_parameters;
    for (const auto& [easyblock, names] : lacking) {
        if (easyblock == "*" || std::ranges::count(unit.chain.lineage(), easyblock, &plugins::Block::name) > 0)
            append(known, names);
    }
    for (const std::string& core : recipe::core_parameter_names()) append(known, recipe::other_names(core));
    return std::ranges::none_of(known, [&](const std::string& other) { return is_likely_misspelling(name, other); });
}

void report_unknown(const Unit& unit, const std::string& name) {
    Strings known = recipe::core_parameter_names();
    for (const plugins::Block* block : unit.chain.lineage()) {
        for (const ParameterDeclaration& declared : block->parameters) known.push_back(declared.name);
    }
    const bool is_easyconfig = to_lower(unit.session.package.recipe.file).ends_with(".eb");
    const bool is_stray = is_easyconfig && !unit.parent && is_stray_variable(unit, name, known);
    std::string hint = did_you_mean(name, known);
    if (hint.empty() && is_stray) hint = "a local variable's name starts with local_";
    // EasyBuild passes over any name in an extension, so easyconfigs that build have them.
    const bool is_harmless = is_stray || (is_easyconfig && unit.kind == UnitKind::extension);
    unit.report(is_harmless ? Severity::warning : Severity::error, "unknown-parameter",
                "'" + name + "' is not a parameter of " + unit.easyblock().name + (hint.empty() ? "" : "; " + hint),
                name);
}

void check_core_parameter(const Unit& unit, const std::string& name, const Value& value) {
    // The engine does not act on these. An easyblock that does declares them itself.
    static const Strings unsupported = {"block", "key"};
    static const Strings of_packages = {"skip", "stop", "module_only", "keeppreviousinstall", "cleanupoldinstall"};
    static const Dict harmless = {{"modtclfooter", "modules are written in Lua"},
                                  {"buildstats", "it describes earlier builds"},
                                  {"easybuild_version", "it is about EasyBuild"},
                                  {"cleanupoldbuild", "each build starts with an empty build directory"},
                                  {"recursive_module_unload", "Lmod unloads the dependencies that nothing else needs"},
                                  {"license_file", "this easyblock needs no licence"},
                                  {"license_server", "this easyblock needs no licence"},
                                  {"license_server_port", "this easyblock needs no licence"}};
    const Value& fallback = recipe::find_core_parameter(name)->default_value;
    if (value == fallback || (!value.truthy() && !fallback.truthy() && name != "recursive_module_unload")) return;
    if (contains(unsupported, name)) {
        unit.error("unsupported-parameter", "Blocksmith does not act on '" + name + "'", name);
    } else if (unit.parent && contains(of_packages, name)) {
        unit.error("unsupported-parameter", "'" + name + "' can only be set for a whole package", name);
    } else if (const Value* reason = harmless.find(name)) {
        unit.report(Severity::note, "ignored-parameter", "'" + name + "' has no effect: " + reason->as_text(), name);
    } else if (name == "deprecated") {
        unit.report(Severity::warning, "deprecated-recipe", "this recipe is deprecated: " + to_display(value), name);
    } else if (unit.parent && value.is_list() && contains(iterated_parameters(), name)) {
        unit.error("unsupported-parameter",
                   "only a whole package can be built several times, so '" + name + "' cannot be a list here", name);
    }
}

void check_rules_at(const Unit& unit, const std::string& skipped_step) {
    for (const resolve::Effect* effect : unit.own_effects()) {
        const bool adds_patch = skipped_step == "patch" && contains(effect->changed, "patches");
        if (!adds_patch && !effect->build.before.contains(skipped_step) && !effect->build.after.contains(skipped_step))
            continue;
        unit.error("rule-not-applied",
                   "the rule " + effect->rule + " cannot be applied: skipsteps names " + skipped_step, "skipsteps");
    }
}

// Rules run before an easyblock is chosen, so they start from nothing where it has a default.
void check_edited_defaults(const Unit& unit) {
    for (const resolve::Effect* effect : unit.own_effects()) {
        for (const std::string& name : effect->edited_defaults) {
            const ParameterDeclaration* declared = unit.declaration(name);
            if (!declared || !declared->default_.truthy()) continue;
            unit.error("rule-not-applied",
                       "the rule " + effect->rule + " cannot be applied to the default of '" + name + "', which is " +
                           to_json(declared->default_) + "; set the whole value",
                       name);
        }
    }
}

void check_skipped_steps(Unit& unit) {
    // With those that only EasyBuild has.
    static const Strings skippable =
        split_words(join(steps_with(&StepTraits::is_skippable), " ") + " source ready package");
    static const Strings steps = split_words(
        join_words({join(steps_with(&StepTraits::is_handled), " "), join(skippable, " "), "cleanup permissions"}));
    for (const std::string& step : unit.parameter("skipsteps").texts()) {
        if (!contains(steps, step)) {
            unit.error("invalid-parameter",
                       join_words({"skipsteps names '" + step + "', which is not a step;", did_you_mean(step, steps)}),
                       "skipsteps");
        } else if (!contains(skippable, step)) {
            unit.error("unskippable-step", "the step " + step + " cannot be skipped", "skipsteps");
        } else {
            check_rules_at(unit, step == "source" ? "extract" : step);
        }
    }
}

void check_module_class(Unit& unit) {
    Strings classes = resolve::module_classes();
    append(classes, unit.session.settings[setting::moduleclasses]);
    const Value& given = recipe::core::moduleclass(unit.parameters);
    if (!given.is_text() || contains(classes, given.as_text())) return;
    const std::string hint = did_you_mean(given.as_text(), classes);
    unit.error("unknown-moduleclass",
               "'" + given.as_text() + "' is not a module class; " + (hint.empty() ? "--moduleclasses adds one" : hint),
               "moduleclass");
}

}  // namespace

bool validate_parameters(Unit& unit) {
    for (const std::string& name : unit.parameters.keys()) {
        const Value value = unit.parameters[name];
        const ParameterDeclaration* declared = unit.chain.find_parameter(name);
        const auto problem = declared ? recipe::type_problem(value, declared->type) : std::nullopt;
        if (!unit.is_own(name)) {
            // The parent's easyblock may mean something else by the same name.
            if (problem) unit.parameters.erase(name);
        } else if (problem) {
            unit.error("wrong-type", "'" + name + "' " + *problem, name);
            unit.is_usable = false;
        } else if (holds_zero_byte(value)) {
            unit.error("invalid-parameter", "'" + name + "' contains a zero byte", name);
            unit.is_usable = false;
        } else if (declared || is_extension_key(unit, name)) {
            continue;
        } else if (recipe::find_core_parameter(name)) {
            check_core_parameter(unit, name, value);
        } else if (!contains(unit.shared_names, name)) {
            report_unknown(unit, name);
        }
    }
    for (const plugins::Block* block : unit.chain.lineage()) {
        for (const ParameterDeclaration& declared : block->parameters) {
            const std::string& name = declared.name;
            if (unit.chain.find_parameter(name) != &declared || !declared.required || !unit.parameters[name].is_none())
                continue;
            unit.error("missing-parameter", block->name + " needs '" + name + "': " + declared.help, "easyblock");
            unit.is_usable = false;
        }
    }
    check_edited_defaults(unit);
    check_skipped_steps(unit);
    if (!unit.parent) check_module_class(unit);
    return unit.is_usable;
}

void report_unread_parameters(const Unit& unit) {
    Strings names = iterated_parameters();
    append(names, {"pretestopts", "testopts", "runtest"});
    for (const std::string& name : names) {
        const auto was_read = [&](const Unit& reader) { return contains(reader.read_names, name); };
        const bool is_written_here = !unit.parent || contains(unit.own_names, name);
        if (!is_written_here || !unit.parameters[name].truthy() || was_read(unit) ||
            std::ranges::any_of(unit.children, was_read))
            continue;
        unit.report(Severity::warning, "unused-parameter",
                    "'" + name + "' has no effect: " + unit.easyblock().name + " runs no command that takes it here",
                    name);
    }
}

void check_os_dependencies(Unit& unit) {
    if (unit.session.settings[setting::ignore_osdeps]) return;
    const Value needed = unit.parameter("osdependencies");
    for (const Value& dependency : needed.items()) {
        const Strings names = alternatives_in(dependency);
        if (unit.session.executor.ask(look::OsPackage{names}, unit.session.clean).value_or(true)) continue;
        unit.error("missing-os-dependency",
                   "this system lacks the package " + join(names, " or ") + "; --ignore-osdeps goes on without it");
    }
}

void check_folders(Session& session) {
    if (session.install_dir.find_first_of(":\n\r") != std::string::npos) {
        throw Error::input("the install directory " + session.install_dir +
                           " contains a colon or a line break, so it cannot go into PATH");
    }
    for (const std::string& path : endangered_paths(session.layout)) {
        session.transcript.report(Severity::error, "unsafe-prefix",
                                  "a build that does not quote its paths would write to, or remove, " + path +
                                      "; choose a prefix without spaces or shell characters");
    }
}

}  // namespace blocksmith::engine
