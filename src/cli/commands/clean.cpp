#include "cli/commands/commands.hpp"
#include "store/recovery.hpp"
#include "system/signals.hpp"
#include "tree/leftovers.hpp"

#include <fmt/core.h>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec older_than{"older-than", "DAYS", "Keep what was used within this many days; 7 by default"};
}  // namespace option
namespace {

ExitStatus run_clean(const Invocation& invocation, const Options& options) {
    const Settings& settings = invocation.settings;
    const std::string given = options.text(option::older_than, "7");
    const std::int64_t days = parse_integer(given).value_or(-1);
    if (days < 0) throw Error::input("--older-than takes a whole number of days, not '" + given + "'");
    const bool is_preview = settings[setting::preview];
    catch_interruptions();
    for (const std::string& line :
         is_preview ? store::describe_unfinished_changes(settings.software_path()) : store::recover_all(settings))
        tell(line);
    List results;
    std::int64_t total = 0;
    ExitStatus status = ExitStatus::done;
    for (const tree::Leftover& leftover : tree::find_leftovers(settings)) {
        std::optional<std::int64_t> bytes;
        std::string why;
        if (!leftover.is_discarded && leftover.idle_days < static_cast<double>(days)) {
            why = fmt::format("it was used within --older-than={} days", days);
        } else if (const auto error = catch_error([&] { bytes = tree::clear(leftover, is_preview); })) {
            why = error->message;
            status = ExitStatus::failed;
        } else if (!bytes) {
            why = "a build is using it";
        }
        throw_if_interrupted();
        total += bytes.value_or(0);
        results.emplace_back(Dict{{"paths", leftover.folders},
                                  {"idle_days", static_cast<int>(leftover.idle_days)},
                                  {"bytes", bytes ? Value(*bytes) : Value()},
                                  {"kept", bytes ? Value() : Value(why)}});
        if (settings[setting::json]) continue;
        const char* verb = !bytes ? "kept" : is_preview ? "would remove" : "removed";
        print_line(fmt::format("{} {} ({})", verb, leftover.folders.front(), bytes ? size_text(*bytes) : why));
    }
    if (settings[setting::json]) print_json(Dict{{"removed", !is_preview}, {"folders", results}});
    tell(results.empty() ? "Blocksmith has left nothing in " + settings.build_path()
                         : size_text(total) + (is_preview ? " would be freed" : " freed"));
    return status;
}

}  // namespace

const CommandSpec clean_command{
    "clean",
    "",
    "Remove the directories that old failed or stopped builds have left",
    "A build whose directory is gone cannot be resumed. Running builds and EasyBuild's directories are left alone.\n\n"
    "  blocksmith clean --older-than 0 --preview",
    {option::older_than},
    run_clean,
    "preview,prefix,buildpath"};

}  // namespace blocksmith::cli
