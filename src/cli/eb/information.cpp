#include "cli/commands/commands.hpp"
#include "cli/eb/actions.hpp"
#include "cli/manual/pages.hpp"
#include "cli/parsing/configuring.hpp"
#include "document/text_file.hpp"
#include "settings/locations.hpp"
#include "workflow/recipes/revisions.hpp"
#include "workflow/resolving.hpp"

#include <blocksmith/json.hpp>

#include <sys/stat.h>

#include <algorithm>

namespace blocksmith::cli::eb {
namespace {

char origin_letter(const std::string& origin) {
    if (origin.starts_with("command line")) return 'C';
    return origin.starts_with("variable ") ? 'E' : origin.starts_with("file ") ? 'F' : 'D';
}

std::string python_text(const Value& value) {
    if (value.is_bool()) return value.as_bool() ? "True" : "False";
    return value.is_none() ? "None" : value.is_list() ? join(value.texts(), ", ") : to_display(value);
}

}  // namespace

ExitStatus show_config(const Invocation& invocation, const Options& options) {
    if (invocation.settings[setting::json]) return config_command.run(invocation, options);
    static const Strings always = {"buildpath", "installpath", "robot-paths", "rpath", "sourcepath"};
    Strings names = setting_names();
    std::ranges::sort(names);
    std::vector<std::pair<std::string, std::string>> rows;
    std::size_t width = 0;
    for (const std::string& name : names) {
        const ShownSetting shown = shown_setting(invocation, setting_named(name));
        char letter = origin_letter(shown.origin);
        if (letter == 'D' && name.ends_with("path") && contains(always, name) && name != "rpath")
            letter = origin_letter(invocation.settings.origin(setting::prefix));
        if (letter == 'D' && !contains(always, name) && !options.has(option::show_full_config)) continue;
        rows.emplace_back(name, std::string(" (") + letter + ") = " + python_text(shown.value));
        width = std::max(width, name.size());
    }
    print(
        "#\n# Current Blocksmith configuration\n"
        "# (C: command line argument, D: default value, E: environment variable, F: configuration file)\n#\n");
    for (const auto& [name, rest] : rows) print_line(std::string(name).append(width - name.size(), ' ').append(rest));
    return options.settings_status();
}

ExitStatus show_config_files(const Invocation& invocation, const Options&) {
    Strings patterns = easybuild_file_patterns(invocation.environment);
    append(patterns, settings_file_patterns(invocation.environment));
    Strings lines{"Settings files that are read without being named, lowest priority first:"};
    for (const std::string& pattern : patterns) {
        const Strings found = files_matching({pattern});
        lines.push_back("* " + pattern + " => " + (found.empty() ? "(none)" : join(found, ", ")));
    }
    return answer(invocation, Dict{{"patterns", patterns}, {"files", files_matching(patterns)}}, join(lines, "\n"));
}

ExitStatus show_recipes(const Invocation& given, const Options& options) {
    const Invocation invocation = with_revisions_and_tries(given);
    if (invocation.settings[setting::json]) return show_command.run(given, options);
    const resolve::Finder finder(resolve_options(invocation).recipe_paths);
    for (const std::string& file : finder.locate_all(invocation.operands))
        print_line("== Contents of " + absolute_path(file) + ":\n" + read_text_file(file));
    return ExitStatus::done;
}

// A build that fails, or still runs, has its log beside its build folder.
ExitStatus last_log(const Invocation& invocation, const Options&) {
    Value newest;
    std::pair<std::int64_t, std::int64_t> newest_time;
    for (const std::string& log : glob_paths(invocation.settings.build_path(), "*/*/*.work/build.log*")) {
        struct stat status {};
        if (stat(log.c_str(), &status) != 0) continue;
        const std::pair<std::int64_t, std::int64_t> time{status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        if (time < newest_time) continue;
        newest = log;
        newest_time = time;
    }
    return answer(invocation, Dict{{"log", newest}}, newest.text_or("(none)"));
}

ExitStatus help(const Invocation&, const Options&) {
    print_help(command);
    return ExitStatus::done;
}

ExitStatus version(const Invocation& invocation, const Options&) {
    const std::string ours = Installation::version();
    return answer(invocation, Dict{{"blocksmith", ours}, {"easybuild", "5.2.1"}},
                  "This is Blocksmith " + ours + ", which takes the command line of EasyBuild 5.2.1.");
}

}  // namespace blocksmith::cli::eb
