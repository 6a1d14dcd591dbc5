#include "bridge/interpreter.hpp"

#include "recipe/keys.hpp"
#include "recipe/parameters.hpp"
#include "system/signals.hpp"
#include "system/variants.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::bridge {
namespace {

const Strings& run_hooks() {
    static const Strings names = split_words(
        "start_hook parse_hook pre_build_and_install_loop_hook post_build_and_install_loop_hook end_hook fail_hook "
        "cancel_hook crash_hook");
    return names;
}

Strings known_hooks() {
    Strings names = run_hooks();
    names.emplace_back("module_write_hook");
    for (const std::string& step :
         split_words("easyblock fetch ready extract patch prepare configure build test install extensions "
                     "single_extension postiter postproc sanitycheck cleanup module permissions package testcases "
                     "run_shell_cmd"))
        names.insert(names.end(), {"pre_" + step + "_hook", "post_" + step + "_hook"});
    return names;
}

// EB_PYTHON is how a site tells `eb` which Python to use.
Command python_command(const Installation& installation, const Environment& environment, bool ends_run) {
    const std::string chosen = value_of(environment, "EB_PYTHON");
    Environment own = environment;
    own.insert_or_assign("PYTHONIOENCODING", "utf-8:backslashreplace");
    return {.arguments = {chosen.empty() ? "python3" : chosen, "-B", installation.data("python/bridge.py")},
            .environment = std::move(own),
            .is_cleanup = ends_run};
}

Peer start_python(const Command& command, const std::string& file) {
    try {
        return Peer(command);
    } catch (const Error& error) {
        throw Error::input("this file needs Python 3.6 or later: " + error.message, {file})
            .with_suggestion("EB_PYTHON names the interpreter");
    }
}

}  // namespace

Interpreter::Interpreter(Load load, const Installation& installation, const Environment& environment,
                         const Answerer& answer)
    : file_(load.file), peer_(start_python(python_command(installation, environment, load.ends_run), file_)) {
    for (const recipe::Parameter& parameter : recipe::core_parameters()) {
        load.defaults.append(parameter.name, parameter.default_value);
        for (const std::string& other : recipe::other_names(parameter.name))
            load.classic_names.append(other, parameter.name);
    }
    loading_ = send(std::move(load), answer);
    if (loading_.failure)
        throw Error::input("cannot load the hooks: " + loading_.failure->message, loading_.failure->position);
    decode_into(loading_.result, lines_);
    const Strings known = known_hooks();
    for (const auto& [name, line] : lines_) {
        if (contains(known, name)) continue;
        throw Error::input("nothing would call " + name + ": EasyBuild has no hook of that name", {file_, line})
            .with_suggestion(did_you_mean(name, known));
    }
}

Interpreter::Interpreter(std::string file, const Installation& installation, const Environment& environment)
    : file_(std::move(file)), peer_(start_python(python_command(installation, environment, false), file_)) {}

bool Interpreter::has_build_hooks() const {
    return std::ranges::any_of(lines_, [](const auto& hook) { return !contains(run_hooks(), hook.first); });
}

Reply Interpreter::send(const Request& request, const Answerer& answer) {
    peer_.send(to_json(encode_tagged("do", request)));
    while (const std::optional<std::string> line = peer_.receive()) {
        const Value message = parse_json(*line);
        const auto query = decode<Query>(message);
        if (!query.ask) return decode<Reply>(message);
        Dict reply;
        if (const auto refusal = catch_error([&] { reply.append("value", answer(query)); }))
            reply.append("error", join_words({refusal->message + (refusal->suggestion.empty() ? "" : ";"),
                                              refusal->suggestion}));
        peer_.send(to_json(std::move(reply)));
    }
    throw_if_interrupted();
    throw Error::failure("the Python that runs " + file_ + " " + peer_.finish().describe());
}

Error error_of(const Failure& failure, const std::string& hook) {
    Error error = Error::failure(hook + "_hook: " + std::string(trim(failure.message)));
    error.position = failure.position;
    if (failure.cause == Cause::lacking) error.suggestion = "docs/python-hooks.md lists what a hook can use";
    return error;
}

std::string hooks_file(const Settings& settings) {
    Strings files = settings[setting::hooks];
    std::erase_if(files, [](const std::string& file) { return !file.ends_with(".py"); });
    if (files.size() > 1)
        throw Error::input("--hooks takes one Python file, as in EasyBuild, not " + join(files, " and "));
    return files.empty() ? "" : files.front();
}

}  // namespace blocksmith::bridge
