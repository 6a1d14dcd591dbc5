#pragma once

#include "engine/executors/executor.hpp"
#include "engine/job/layout.hpp"
#include "engine/job/resources.hpp"
#include "suites/suite.hpp"
#include "system/process.hpp"
#include "system/secrets.hpp"

namespace blocksmith::engine {

/// Runs a build's commands, and keeps its log. Output goes to the log as it comes, with secrets blanked.
class Shell {
public:
    Shell(const Layout& layout, const Resources& resources, Redactor redactor);

    /// It has the end of the output, with any secrets, since easyblocks act on it.
    using Result = suites::ShellResult;

    void log(const std::string& line) { write_all(log_.get(), redactor_.redact(line) + "\n", layout_.log()); }
    /// `shell` gives the folder and the input. The next two are those of Command.
    Result run(const std::string& command, const action::ShellCommand& shell, const Environment& environment,
               double time_limit_seconds = 0, const std::vector<int>& descriptors = {},
               const suites::Watch& watch = {});
    /// `message`, with what an expert needs of the last command: its text and folder, the lines of the log that matter,
    /// what a known failure means, and a script that reopens it.
    Error failure(const std::string& message, const action::ShellCommand& shell, const Environment& environment) const;

private:
    void log_changes(const Environment& environment);
    bool has_shared_temporary_folder(const Environment& environment) const;
    std::string write_reopen_script(const action::ShellCommand& shell, const Environment& environment) const;

    const Layout& layout_;
    const Resources& resources_;
    Redactor redactor_;
    Descriptor log_;
    Environment logged_;
    std::int64_t last_output_start_ = 0;
    std::string path_hint_;
    std::optional<TemporaryDirectory> temporary_;
};

}  // namespace blocksmith::engine
