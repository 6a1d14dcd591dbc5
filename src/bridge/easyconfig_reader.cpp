#include "bridge/easyconfig_reader.hpp"

#include "recipe/keys.hpp"
#include "recipe/parameters.hpp"
#include "recipe/python/constants.hpp"
#include "recipe/python/trust.hpp"
#include "system/lists.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::bridge {
namespace {

Strings all_core_names() {
    Strings names;
    for (const std::string& name : recipe::core_parameter_names()) {
        names.push_back(name);
        append(names, recipe::other_names(name));
    }
    return names;
}

Findings side_effects_of(const Reply& reply, const std::string& file) {
    Findings findings;
    if (const std::string printed(trim(reply.output)); !printed.empty())
        findings.push_back({Severity::note, "recipe-prints", "the easyconfig prints: " + printed, {file}});
    for (const Edit& edit : reply.edits) {
        for (const auto& assignment : edit.environment) {
            findings.push_back({Severity::warning,
                                "variable-not-passed",
                                "the easyconfig changes $" + assignment.first +
                                    " in os.environ, which no build sees; a rule's `environment` can set it",
                                {file}});
        }
    }
    return findings;
}

}  // namespace

recipe::PythonReading read_with_python(std::string_view text, const std::string& file,
                                       const recipe::ReadOptions& options, bool dry, const Installation& installation,
                                       const Answerer& answer) {
    Interpreter python(file, installation, recipe::environment_for(file, options));
    const Reply reply = python.send(
        ReadEasyconfig{file, std::string(text), dry, recipe::python::constant_values(options), all_core_names()},
        answer);
    if (reply.failure) {
        const Position& place = reply.failure->position;
        Error error = Error::input("Python cannot read this easyconfig: " + reply.failure->message,
                                   place.file.empty() ? Position{file} : place);
        for (const std::string& line : split(trim(reply.output), '\n')) {
            if (!line.empty()) error.context.push_back("| " + line);
        }
        if (reply.failure->cause == Cause::needs_build)
            error.suggestion = "only an install lets it change files or use the network";
        throw Error(std::move(error));
    }
    auto values = decode<EasyconfigValues>(reply.result);
    return {std::move(values.literals), std::move(values.variables), side_effects_of(reply, file)};
}

}  // namespace blocksmith::bridge
