#include "completion.hpp"

namespace blocksmith::python {
namespace {

Strings completed_programs(Step& step) {
    Strings programs;
    for (const std::string& name : step.texts("click_autocomplete_bins")) {
        // The name goes into Lua, and from there into the user's shell.
        if (!name.empty() &&
            to_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string::npos) {
            programs.push_back(name);
        } else {
            step.error("invalid-parameter", "'" + name + "' is not a program's name", "click_autocomplete_bins");
        }
    }
    return programs;
}

std::string completion_variable(const std::string& program) {
    return "_" + to_upper(replace_all(replace_all(program, "-", "_"), ".", "_")) + "_COMPLETE";
}

}  // namespace

void add_completion(Step& step) {
    constexpr std::string_view code = R"lua(do
    local commands = ({
        bash = {'eval "$(@variable@=bash_source @program@)"', "complete -r @program@ 2>/dev/null || true"},
        zsh = {'eval "$(@variable@=zsh_source @program@)"', "unset '_comps[@program@]'"},
        fish = {"env @variable@=fish_source @program@ | source", "complete -e -c @program@"},
    })[myShellName()]
    if commands then
        execute{cmd = commands[1], modeA = {"load"}}
        execute{cmd = commands[2], modeA = {"unload"}}
    end
end)lua";
    for (const std::string& program : completed_programs(step)) {
        step.module_lua(
                replace_all(replace_all(code, "@program@", program), "@variable@", completion_variable(program)))
            .because("click_autocomplete_bins names " + program);
    }
}

void check_completion(Step& step) {
    for (const std::string& program : completed_programs(step))
        step.run(completion_variable(program) + "=bash_source " + program + " | grep _completion");
}

}  // namespace blocksmith::python
