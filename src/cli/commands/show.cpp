#include "cli/commands/commands.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/recipes/summaries.hpp"

#include <blocksmith/json.hpp>

namespace blocksmith::cli {
namespace {

void add_line(std::string& text, const std::string& label, const std::string& value) {
    constexpr std::size_t width = 24;
    const std::string head = "  " + label + " ";
    text.append(head).append(head.size() < width ? width - head.size() : 0, ' ');
    text.append(replace_all(trim(value), "\n", "\n" + std::string(width, ' '))).append("\n");
}

std::string as_text(const resolve::Summary& summary) {
    std::string text = painted(summary.module, Tone::heading) + "\n";
    Strings shown{"name", "version", "exts_list"};
    const auto add = [&](const char* label, const Strings& lines) {
        shown.emplace_back(label);
        if (const std::string value = join(lines, "\n"); !value.empty()) add_line(text, label, value);
    };
    add("file", {summary.file});
    add("easyblock", {summary.easyblock.value_or("")});
    add("toolchain", {summary.toolchain});
    add("dependencies", summary.dependencies);
    add("builddependencies", summary.builddependencies);
    add("sources", summary.sources);
    add("patches", summary.patches);
    add("environment read", summary.variables);
    Strings extensions;
    for (const auto& [name, version] : summary.extensions)
        extensions.push_back(join_words({name, version.value_or("")}));
    if (!extensions.empty()) add_line(text, "extensions", join(extensions, "\n"));
    for (const auto& [name, value] : summary.parameters) {
        if (!contains(shown, name)) add_line(text, name, to_display(value));
    }
    return text;
}

ExitStatus run_show(const Invocation& given, const Options&) {
    using Print = workflow::SummaryWriter::Print;
    const Invocation invocation = with_revisions_and_tries(given);
    const bool json = invocation.settings[setting::json];
    ExitStatus status = ExitStatus::done;
    std::size_t printed = 0;

    const auto summary = [&](resolve::Summary read) -> Print {
        if (json) return [line = to_json(with_parameters(std::move(read))) + "\n"] { print(line); };
        return [&printed, text = as_text(read), findings = read.findings] {
            print((printed++ > 0 ? "\n" : "") + text);
            for (const Finding& finding : findings) tell(finding.render());
        };
    };
    const auto failure = [&](const std::string& file, const Error& error) -> Print {
        return [&status, json, file, error] {
            const std::string place = error.position.line ? error.position.text() + ": " : "";
            if (json) print(to_json(Dict{{"file", file}, {"error", place + error.message}}) + "\n");
            tell(error.render());
            status = ExitStatus::bad_input;
        };
    };
    workflow::summarise_recipes(invocation, {summary, failure});
    return status;
}

}  // namespace

const CommandSpec show_command{
    "show",
    "RECIPE-OR-DIR...",
    "Print recipes as they are understood",
    "Dependencies appear as the modules that they resolve to, and templates are expanded as far as they are\n"
    "known before a build. With --json each recipe is one line. An unreadable recipe does not stop the rest.\n\n"
    "  blocksmith show HPL-2.3-foss-2023a.eb --robot-paths easyconfigs",
    {},
    run_show,
    "Dependencies,Trying other versions,robot-paths,hooks,host,from-pr,repo"};

}  // namespace blocksmith::cli
