#include "system/wording.hpp"
#include "engine/actions/planned_step.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

namespace blocksmith::engine {
namespace {

std::string listed(const Value& value) {
    if (!value.is_list()) return value.is_none() ? "" : to_display(value);
    Strings texts;
    for (const Value& item : value.as_list()) texts.push_back(to_display(item));
    // Such as a recipe's hundreds of crates. The JSON has them all.
    return join(texts.size() > 20 ? abridged(texts, 2) : texts, ", ");
}

std::string iteration_of(const StepPlace& place) {
    return place.iteration > 0 ? "(iteration " + std::to_string(place.iteration + 1) + ")" : "";
}

}  // namespace

std::string step_label(StepName name, const StepPlace& place) {
    return join_words({name_of(name), place.extension.value_or(place.component.value_or("")), iteration_of(place)});
}

std::string step_heading(StepName name, const StepPlace& place) {
    const std::string child = place.extension   ? "of extension " + *place.extension
                              : place.component ? "of component " + *place.component
                                                : "";
    return join_words({name_of(name), child, iteration_of(place)});
}

std::string describe_action(const Action& action) {
    using namespace action;
    // clang-format off
    return std::visit<std::string>(Overloaded{
        [](const Run& a) { return a.shell.command; },
        [](const Test& a) { return a.shell.command; },
        [](const action::Probe& a) { return a.shell.command; },
        [](const Copy& a) { return "copy " + join_path(a.from, a.pattern.value_or("")) + " to " + a.to; },
        [](const Move& a) { return "move " + a.from + " to " + a.to; },
        [](const Remove& a) { return "remove " + a.path; },
        [](const MakeDirectory& a) { return "create " + a.path; },
        [](const MakeExecutable& a) { return "make " + a.path + " executable"; },
        [](const ChangeDirectory& a) { return "go to " + a.path; },
        [](const Symlink& a) { return "link " + a.path + " to " + a.target; },
        [](const Write& a) { return "write " + a.path; },
        [](const Edit& a) { return "in " + a.path + ", replace " + a.pattern + " by " + a.replacement; },
        [](const FixShebang& a) {
            return "make " + a.pattern + " in " + a.path + " start with a #! line for " + a.language;
        },
        [](const Fetch& a) { return "fetch " + a.name; },
        [](const Extract& a) { return "unpack " + a.path + " in " + a.to; },
        [](const Patch& a) { return "apply " + a.path + " in " + a.to; },
        [](const SetVariable& a) { return "set " + a.name + "=" + a.value; },
        [](const PrependVariable& a) { return "put " + a.value + " first in " + a.name; },
        [](const UnsetVariable& a) { return "unset " + a.name; },
        [](const Say& a) { return "say: " + a.text; },
        [](const PythonHook& a) { return "in " + a.hook + "_hook: " + join(a.deeds, "; "); },
        [](const LoadModules& a) { return "load " + join(a.modules, ", "); },
        [](const WrapCompilers& a) { return "write RPATH wrappers for " + join(a.commands, ", ") + " to " + a.path; },
        [](const CreateInstallDir& a) { return "start with an empty " + a.path; },
        [](const Again& a) { return "go on with round " + std::to_string(a.next.round); },
        [](const ExpectFile& a) { return "expect the file " + join(a.any, " or "); },
        [](const ExpectDirectory& a) { return "expect files in " + join(a.any, " or "); },
        [](const ExpectLibraries& a) {
            return "expect the binaries in " + join(a.folders, ", ") + " to " + join(a.demands, " and ");
        },
        [](const ExpectNoSecrets&) { return "expect no file to contain a secret of the build"; },
        [](const SetParameter& a) { return "set the parameter " + a.name + " to " + listed(a.value); },
        [](const SetTemplate& a) { return "let %(" + a.name + ")s be " + a.value; },
        [](const AddSource& a) { return "add the source " + listed(a.value); },
        [](const AddPatch& a) { return "add the patch " + listed(a.value); },
        [](const AddComponent& a) { return "add the component " + a.name + " " + a.version; },
        [](const AddExtension& a) { return "add the extension " + a.name + " " + a.version; },
        [](const AddIteration& a) { return "add an iteration with " + to_display(a.parameters); },
        [](const ModuleVariable& a) { return "set " + a.name + "=" + a.value; },
        [](const ModulePath& a) { return "add " + a.pattern + " to " + a.name; },
        [](const ModuleMessage& a) { return "say on loading: " + a.text; },
        [](const ModuleLua&) { return "add Lua"; },
        [](const ModuleHelp& a) { return "add the help section " + a.title; },
        [](const ModuleAlias& a) { return "let the module be another name for " + a.target; },
        [](const ModuleThreadLimits&) { return "limit threads on loading"; },
    }, action.kind);
    // clang-format on
}

}  // namespace blocksmith::engine
