#include "engine/executors/shell.hpp"

#include "engine/executors/log_excerpt.hpp"
#include "engine/executors/path_guard.hpp"
#include "lmod/load.hpp"
#include "store/stragglers.hpp"
#include "system/clock.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace blocksmith::engine {
namespace {

constexpr std::size_t kept_output = std::size_t{256} << 10;

struct KnownFailures {
    std::vector<KnownFailure> failure;
    BLOCKSMITH_FIELDS(failure)
};

}  // namespace

Shell::Shell(const Layout& layout, const Resources& resources, Redactor redactor)
    : layout_(layout),
      resources_(resources),
      redactor_(std::move(redactor)),
      log_(open_file(layout.log(), O_WRONLY | O_CREAT | O_APPEND)) {}

// So the environment of any command can be read from the log, which an install keeps.
void Shell::log_changes(const Environment& environment) {
    Strings lines;
    for (const auto& [name, value] : logged_) {
        if (!environment.contains(name)) lines.push_back("+ unset " + shell_quote(name));
    }
    for (const auto& [name, value] : environment) {
        if (const auto old = logged_.find(name); old != logged_.end() && old->second == value) continue;
        if (name == store::mark_variable || name.starts_with("_ModuleTable") || name.starts_with("__LMOD")) continue;
        // Before quoting, which would change how a secret is spelled.
        const std::string shown = is_secret_name(name) ? "***" : redactor_.redact(value);
        lines.push_back("+ export " + shell_quote(name) + "=" + shell_quote(shown));
    }
    logged_ = environment;
    if (!lines.empty()) log(join(lines, "\n"));
}

// An easyblock or a rule may have chosen another.
bool Shell::has_shared_temporary_folder(const Environment& environment) const {
    return value_of(environment, "TMPDIR") == value_of(resources_.environment, "TMPDIR");
}

Shell::Result Shell::run(const std::string& command, const action::ShellCommand& shell, const Environment& environment,
                         double time_limit_seconds, const std::vector<int>& descriptors, const suites::Watch& watch) {
    const std::string& directory = shell.directory;
    log_changes(environment);
    log("# " + utc_now() + "\n$ cd " + shell_quote(directory) + "\n$ " + command);
    last_output_start_ = lseek(log_.get(), 0, SEEK_END);
    Result result;
    bool log_ends_line = true;
    RedactingStream stream(redactor_, [&](std::string_view text) {
        write_all(log_.get(), text, layout_.log());
        if (!text.empty()) log_ends_line = text.ends_with('\n');
    });
    const PathGuard guard(layout_);
    path_hint_ = guard.hint();
    Command bash{{"/bin/bash", "-c", command}, environment, directory, shell.input, time_limit_seconds, descriptors};
    bash.environment = lmod::with_module_command(std::move(bash.environment), resources_.environment);
    bash.is_overdue = watch.is_overdue;
    // bash keeps a PWD that names its folder, so the build sees the path as we spell it, links included.
    bash.environment.insert_or_assign("PWD", directory);
    // Recipes write to $TMPDIR/name, since EasyBuild gives each build a folder of its own. It is not in the work
    // folder, whose path would be too long for the sockets of MPI and Python.
    if (has_shared_temporary_folder(environment)) {
        const std::string shared = value_of(environment, "TMPDIR");
        if (!temporary_) temporary_.emplace(is_directory(shared) ? shared : "/tmp");
        bash.environment.insert_or_assign("TMPDIR", temporary_->path());
    }
    result.exit = run_command(bash, [&](std::string_view text) {
        stream.write(text);
        if (watch.hear) watch.hear(text);
        if (result.output.size() > 2 * kept_output) result.output.erase(0, result.output.size() - kept_output);
        result.output += text;
    });
    stream.flush();
    if (result.output.size() > kept_output) result.output.erase(0, result.output.size() - kept_output);
    if (!log_ends_line) log("");
    guard.check();
    return result;
}

std::string Shell::write_reopen_script(const action::ShellCommand& shell, const Environment& environment) const {
    const std::string command = redactor_.redact(shell.command);
    std::string script =
        "#!/bin/bash\n# Opens a shell in the directory and environment of the command that failed. Arguments go to "
        "that "
        "shell,\n"
        "# so -c 'eval \"$BLOCKSMITH_COMMAND\"' runs the command again. Secrets are taken from your own environment.\n"
        "cd " +
        shell_quote(shell.directory) +
        " || exit\n"
        "[[ $# -gt 0 ]] || printf 'The command was:\\n  %s\\n' " +
        shell_quote(command) +
        " >&2\n"
        "exec env -i TERM=\"${TERM-dumb}\" PS1='(blocksmith) \\w \\$ ' \\\n    " +
        shell_quote("BLOCKSMITH_COMMAND=" + command) + " \\\n";
    for (const auto& [name, value] : lmod::with_module_command(environment, resources_.environment)) {
        if (name == store::mark_variable) continue;  // the user's shell must not be taken for a part of the build
        const bool is_secret = is_secret_name(name) || redactor_.redact(value) != value;
        if (!is_secret) script += "    " + shell_quote(std::string(name).append("=").append(value)) + " \\\n";
        if (is_secret && is_variable_name(name))
            script.append("    ").append(name).append("=\"${").append(name).append("-}\" \\\n");
    }
    if (has_shared_temporary_folder(environment)) script += "    TMPDIR=\"$(mktemp -d)\" \\\n";
    std::string path = join_path(layout_.work_dir, "reopen.sh");
    write_file(path, script + "    /bin/bash --norc \"$@\"\n", 0700);
    return path;
}

Error Shell::failure(const std::string& message, const action::ShellCommand& shell,
                     const Environment& environment) const {
    Error error = Error::failure(message);
    error.context = {"command: " + shell.command, "in:      " + shell.directory};
    const Excerpt excerpt = excerpt_of(layout_.log(), last_output_start_,
                                       decode<KnownFailures>(resources_.data("known_failures.toml")).failure);
    for (const std::string& line : excerpt.lines) error.context.push_back("| " + line);
    for (const KnownFailure& known : excerpt.known_failures) {
        error.context.push_back("cause:   " + known.cause);
        error.context.push_back("remedy:  " + known.remedy + (!known.link.empty() ? " (" + known.link + ")" : ""));
    }
    // On a full disk the failure itself matters more than the script.
    catch_error([&] { error.context.push_back("reopen:  " + write_reopen_script(shell, environment)); });
    error.suggestion = path_hint_;
    return error;
}

}  // namespace blocksmith::engine
