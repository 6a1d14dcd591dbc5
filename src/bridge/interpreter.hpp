#pragma once

#include "bridge/messages.hpp"
#include "settings/installation.hpp"
#include "settings/settings.hpp"
#include "system/process.hpp"

namespace blocksmith::bridge {

/// Throws Error for a query that has no answer, which the hook then sees.
using Answerer = std::function<Value(const Query&)>;

/// The site's Python, with its hooks file loaded. It takes one request at a time.
class Interpreter {
public:
    /// `load` needs no defaults or names. Throws an input error, with the place, if the file cannot be loaded.
    Interpreter(Load load, const Installation& installation, const Environment& environment, const Answerer& answer);
    /// Without hooks, for other requests. Errors name `file` as what needs Python.
    Interpreter(std::string file, const Installation& installation, const Environment& environment);

    const std::string& file() const { return file_; }
    /// What the file printed and did while it was loaded.
    const Reply& loading() const { return loading_; }
    /// `hook` is without "_hook".
    bool has(const std::string& hook) const { return lines_.contains(hook + "_hook"); }
    int line_of(const std::string& hook) const { return lines_.at(hook + "_hook"); }
    bool has_build_hooks() const;
    int process_id() const { return peer_.id(); }

    /// Throws Error only if Python is gone.
    Reply send(const Request& request, const Answerer& answer);

private:
    std::string file_;
    Peer peer_;
    Reply loading_;
    std::map<std::string, int> lines_;  ///< of each hook
};

/// "the hook parse_hook failed: ...", with its place.
Error error_of(const Failure& failure, const std::string& hook);

/// The Python file among --hooks; empty if there is none. Throws an input error if there are several.
std::string hooks_file(const Settings& settings);

}  // namespace blocksmith::bridge
