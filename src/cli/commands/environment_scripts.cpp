#include "cli/commands/commands.hpp"
#include "cli/commands/scope.hpp"
#include "system/errors.hpp"
#include "system/files.hpp"
#include "workflow/recipes/environment_script.hpp"

#include <map>

namespace blocksmith::cli {
namespace {

void print_scripts_as_json(const workflow::EnvironmentScripts& made, bool written) {
    print_json(Dict{{"written", written}, {"scripts", encode(made.scripts)}, {"findings", encode(made.findings)}});
}

}  // namespace

ExitStatus write_environment_scripts(const Invocation& invocation, bool overwrite, const char* overwriting_option) {
    const workflow::EnvironmentScripts made = workflow::environment_scripts(invocation);
    invocation.tell(made.findings);
    Errors errors;
    std::map<std::string, std::string> owners;
    for (const workflow::EnvironmentScript& script : made.scripts) {
        if (const auto [first, is_new] = owners.emplace(script.file, script.module); !is_new) {
            errors.add(
                Error::input(join_words({first->second, "and", script.module, "would both write", script.file})));
        } else if (!overwrite && path_exists(script.file) && try_read_file(script.file) != script.text) {
            errors.add(Error::input(script.file + " exists, with other content")
                           .with_suggestion(join_words({overwriting_option, "replaces it"})));
        }
    }
    errors.throw_if_any();
    const bool as_json = invocation.settings[setting::json];
    for (const workflow::EnvironmentScript& script : made.scripts) {
        if (try_read_file(script.file) != script.text) write_file_atomically(absolute_path(script.file), script.text);
        if (!as_json) print_line(join_words({"wrote the build environment of", script.module, "to", script.file}));
    }
    if (as_json) print_scripts_as_json(made, true);
    return ExitStatus::done;
}

ExitStatus print_environment_scripts(const Invocation& invocation) {
    const workflow::EnvironmentScripts made = workflow::environment_scripts(invocation);
    invocation.tell(made.findings);
    if (invocation.settings[setting::json]) {
        print_scripts_as_json(made, false);
    } else {
        for (const workflow::EnvironmentScript& script : made.scripts) print(script.text);
    }
    return ExitStatus::done;
}

}  // namespace blocksmith::cli
