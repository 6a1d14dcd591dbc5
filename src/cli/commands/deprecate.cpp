#include "cli/commands/deprecate.hpp"

#include "cli/commands/commands.hpp"
#include "cli/commands/confirming.hpp"
#include "cli/commands/inventory.hpp"
#include "cli/commands/selection.hpp"
#include "system/utf8.hpp"
#include "system/wording.hpp"
#include "workflow/retiring.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec removal_date{"date", "DATE", "The day on which the modules will be removed"};
constexpr OptionSpec successor{"successor", "MODULE", "The module to use instead"};
constexpr OptionSpec notice_message{"message", "TEXT", "A further line of text for users"};
constexpr OptionSpec undo{"undo", nullptr, "Take the notice away"};
}  // namespace option
namespace {

struct NoticeChange {
    std::string module, modulefile;
    std::optional<std::string> notice;  ///< from now on
    Strings dependents;                 ///< that are not deprecated, and whose users will see it too
    BLOCKSMITH_FIELDS(module, modulefile, notice, dependents)
};

std::optional<store::Deprecation> wanted_deprecation(const Options& options) {
    const store::Deprecation wanted{options.text(option::notice_message), options.text(option::removal_date),
                                    options.text(option::successor)};
    if (options.has(option::undo)) {
        if (wanted != store::Deprecation()) throw Error::input("--undo takes no --date, --successor or --message");
        return std::nullopt;
    }
    if (options.has(option::removal_date) && !tree::parse_day(wanted.date))
        throw Error::input("--date takes a day such as 2025-03-31, not '" + wanted.date + "'");
    const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
    if (std::ranges::any_of(wanted.message, is_control) || first_invalid_utf8(wanted.message) != std::string::npos)
        throw Error::input("--message takes one line of UTF-8, without control characters");
    return wanted;
}

/// Those of the selection whose file must change. Nothing is begun that cannot be finished.
std::vector<const tree::Install*> modules_to_mark(const tree::Inventory& inventory, const Selection& selection,
                                                  const std::optional<store::Deprecation>& wanted) {
    std::vector<const tree::Install*> installs;
    for (const tree::Install* install : selection.installs) {
        if (tree::deprecation_of(inventory, *install) == wanted) continue;
        if (const std::string lack = tree::lack_of_modulefile(*install); !lack.empty()) {
            const std::string problem = join_words({install->module, "can have no notice of its own:", lack});
            if (selection.installs.size() == 1) throw Error::failure(problem);
            tell("note: " + problem);
            continue;
        }
        if (wanted && !install->place.module_file.ends_with(".lua") &&
            std::ranges::any_of(wanted->message, [](unsigned char c) { return c >= 0xf0; }))
            throw Error::input(install->module +
                               " is in Tcl, which cannot show characters beyond U+FFFF, such as emoji");
        if (const std::string directory = parent_path(install->place.module_file); access(directory.c_str(), W_OK) != 0)
            throw Error::from_errno("write to " + directory, errno);
        installs.push_back(install);
    }
    return installs;
}

std::vector<NoticeChange> describe_notices(const tree::Inventory& inventory,
                                           const std::vector<const tree::Install*>& installs,
                                           const std::optional<store::Deprecation>& wanted) {
    const std::set<const tree::Install*> marked(installs.begin(), installs.end());
    std::vector<NoticeChange> changes;
    for (const tree::Install* install : installs) {
        NoticeChange& change = changes.emplace_back(NoticeChange{install->module, install->place.module_file});
        if (!wanted) continue;
        change.notice = join_words({inventory.graph().short_name(change.modulefile), wanted->wording()});
        change.dependents = install->dependents;
        std::erase_if(change.dependents, [&](const std::string& name) {
            const tree::Install* dependent = inventory.find(name);
            return dependent && (marked.contains(dependent) || tree::deprecation_of(inventory, *dependent));
        });
    }
    return changes;
}

void print_notice(const NoticeChange& change) {
    print_line(change.module);
    print_line((change.notice ? "  add to " : "  remove the notice from ") + change.modulefile);
    if (change.notice) print_line("  on load: " + *change.notice);
    if (!change.dependents.empty()) print_line("  still needed by " + first_few(change.dependents, 10));
}

ExitStatus run_deprecate(const Invocation& invocation, const Options& options) {
    const Settings& settings = invocation.settings;
    const std::optional<store::Deprecation> wanted = wanted_deprecation(options);
    workflow::recover_tree(invocation);
    const tree::Inventory inventory = take_inventory(invocation);
    const Selection selection = select_modules(inventory, invocation, options, Purpose::change);
    if (wanted && options.has(option::successor))
        tree::check_successor(inventory, wanted->successor, selection.installs);
    const std::vector<const tree::Install*> installs = modules_to_mark(inventory, selection, wanted);
    const std::vector<NoticeChange> changes = describe_notices(inventory, installs, wanted);
    if (!settings[setting::json]) std::ranges::for_each(changes, print_notice);

    const bool asks = !settings[setting::preview] && !installs.empty();
    const bool acts = asks && is_confirmed(invocation, options);
    if (acts) workflow::deprecate(invocation, installs, wanted);
    tell(!acts ? "nothing was changed"
               : (wanted ? "deprecated " : "removed the notice from ") + counted(installs.size(), "module"));
    if (settings[setting::json])
        print_json(Dict{{"changed", acts}, {"modules", encode(changes)}, {"notes", selection.notes}});
    return asks && !acts ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

const CommandSpec deprecate_command{
    "deprecate",
    "[MODULE...]",
    "Make Lmod tell users that modules will be removed",
    "The notice goes into the modulefile, EasyBuild's too, and a rebuild keeps it. A second call replaces it.\n"
    "It shows what it will change, and on a terminal it asks. With --preview it only shows.\n\n"
    "  blocksmith deprecate --generation 2021a --date 2026-03-31 --successor foss/2025a",
    with_selection_options(
        {option::removal_date, option::successor, option::notice_message, option::undo, option::yes}),
    run_deprecate,
    "preview,prefix,installpath,installpath-software,installpath-modules,update-modules-tool-cache,waive"};

}  // namespace blocksmith::cli
