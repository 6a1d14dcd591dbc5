#include "cli/commands/commands.hpp"
#include "resolve/summary.hpp"
#include "system/files.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

namespace blocksmith::cli {
namespace {

struct Shown {
    std::string output;
    Strings remarks;  ///< for standard error
    bool readable = true;
};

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

Shown failure(const std::string& file, const Error& error, bool json) {
    const std::string message = error.position.line ? error.position.text() + ": " + error.message : error.message;
    return {json ? to_json(Dict{{"file", file}, {"error", message}}) + "\n" : "", {error.render()}, false};
}

Shown show_recipe(const resolve::Resolver& resolver, const std::string& file, bool json) {
    Shown shown;
    std::optional<Error> error = catch_error([&] {
        resolve::Summary summary = resolve::summary_of(resolver.resolve(file));
        if (json) {
            shown.output = to_json(with_parameters(std::move(summary))) + "\n";
        } else {
            shown.output = as_text(summary);
            for (const Finding& finding : summary.findings) shown.remarks.push_back(finding.render());
        }
    });
    if (error && error->position.file.empty()) error->position.file = file;
    return error ? failure(file, *error, json) : shown;
}

/// A file to show, or an operand that names none.
using Item = std::pair<std::string, std::optional<Error>>;

std::vector<Item> items_of(const resolve::Finder& finder, const Strings& operands) {
    std::vector<Item> items;
    for (const std::string& operand : operands) {
        auto error = catch_error([&] {
            for (std::string& file : finder.locate_all({operand})) items.emplace_back(std::move(file), std::nullopt);
        });
        if (error) items.emplace_back(operand, std::move(error));
    }
    return items;
}

ExitStatus run_show(const Invocation& given, const Options&) {
    const Invocation invocation = with_revisions_and_tries(given);
    const resolve::Resolver resolver(resolve_options(invocation));
    const std::vector<Item> items = items_of(resolver.finder(), invocation.operands);
    const bool json = invocation.settings[setting::json];
    bool all_readable = true;
    std::size_t next = 0;
    std::size_t printed = 0;

    const auto take = [&](tbb::flow_control& control) {
        if (next == items.size()) control.stop();
        return next++;
    };
    const auto read = [&](std::size_t index) {
        const auto& [file, error] = items[index];
        return error ? failure(file, *error, json) : show_recipe(resolver, file, json);
    };
    const auto write = [&](const Shown& shown) {
        if (!json && shown.readable && printed++ > 0) print("\n");
        print(shown.output);
        for (const std::string& remark : shown.remarks) tell(remark);
        all_readable &= shown.readable;
    };
    const int wanted = invocation.settings[setting::parallel];
    const int cores = tbb::this_task_arena::max_concurrency();
    const int threads = items.size() == 1 ? 1 : wanted > 0 ? std::min(wanted, cores) : cores;
    // Only so many recipes are in flight, so memory does not grow with their number.
    tbb::task_arena(threads).execute([&] {
        tbb::parallel_pipeline(static_cast<std::size_t>(threads) * 16,
                               tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, take) &
                                   tbb::make_filter<std::size_t, Shown>(tbb::filter_mode::parallel, read) &
                                   tbb::make_filter<Shown, void>(tbb::filter_mode::serial_in_order, write));
    });
    return all_readable ? ExitStatus::done : ExitStatus::bad_input;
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
