#include "cli/commands/selection.hpp"

#include "cli/terminal/output.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"
#include "system/wording.hpp"
#include "tree/generation.hpp"
#include "tree/removal.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <ctime>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec generation{"generation", "NAME...",
                                "Only a toolchain such as foss/2021a, or all of 2021a, and what was built with it"};
constexpr OptionSpec unused{"unused", nullptr,
                            "Only what served as a build dependency alone; with --usage, what nobody has loaded"};
constexpr OptionSpec usage{"usage", "FILE...", "The log of Lmod's usage tracking, or a quoted pattern for several"};
constexpr OptionSpec since{"since", "DATE", "With --usage: a load on this day or later counts as use"};
}  // namespace option
namespace {

recipe::ReadOptions options_for_kept_easyconfigs() {
    utsname system{};
    uname(&system);
    return recipe::local_read_options(system.machine);
}

void check_usage_options(const Invocation& invocation, const Options& options) {
    if (options.has(option::usage) != options.has(option::since))
        throw Error::input("--usage LOG and --since DATE need each other");
    if (!options.has(option::usage)) return;
    if (!options.has(option::unused)) throw Error::input("--usage needs --unused");
    if (const std::string since = options.text(option::since); !tree::parse_day(since))
        throw Error::input("--since takes a day such as 2025-03-31, not '" + since + "'");
    for (const std::string& operand : invocation.operands) {
        if (!is_file(operand) || parent_path(operand) != parent_path(options.text(option::usage))) continue;
        throw Error::input(operand + " is a file, not a module")
            .with_suggestion("put the pattern after --usage in quotes, or give --usage for each file");
    }
}

tree::Usage read_usage(const tree::Inventory& inventory, const Options& options) {
    return tree::usage_of(inventory, tree::read_usage_logs(options.all(option::usage)),
                          tree::parse_day(options.text(option::since)).value_or(0), tree::day_of(std::time(nullptr)));
}

void report_gaps(const Strings& gaps, const Settings& settings, Purpose purpose) {
    if (gaps.empty()) return;
    const Strings shown = abridged(gaps, 10);
    if (purpose == Purpose::change && !contains(settings[setting::waive], "usage-gap")) {
        Error error = Error::failure("nothing was changed, because loads may be missing from the log [usage-gap]");
        error.context = shown;
        throw std::move(error).with_suggestion("add the missing logs, or give --waive=usage-gap if there are none");
    }
    for (const std::string& gap : shown) tell("warning: " + gap + " [usage-gap]");
}

void keep_unused(const tree::Inventory& inventory, const Options& options, Selection& selection) {
    if (options.has(option::usage)) selection.usage = read_usage(inventory, options);
    tree::Unused& unused =
        selection.unused.emplace(selection.usage ? tree::find_unused(inventory, *selection.usage)
                                                 : tree::find_unused(inventory, options_for_kept_easyconfigs()));
    std::set<std::string> asked;
    for (const tree::Install* install : selection.installs) asked.insert(install->module);
    std::erase_if(unused.not_judged, [&](const auto& entry) { return !asked.contains(entry.first); });
    std::erase_if(selection.installs, [&](const auto* install) { return !unused.modules.contains(install->module); });
    append(selection.notes, unused.notes);
}

}  // namespace

std::vector<OptionSpec> with_selection_options(std::vector<OptionSpec> own) {
    append(own, {option::generation, option::unused, option::usage, option::since});
    return own;
}

Selection select_modules(const tree::Inventory& inventory, const Invocation& invocation, const Options& options,
                         Purpose purpose) {
    check_usage_options(invocation, options);
    Selection selection{.is_by_option = options.has(option::generation) || options.has(option::unused)};
    const Strings& operands = invocation.operands;
    if (!operands.empty()) {
        const bool is_exact = purpose == Purpose::change && !selection.is_by_option;
        selection.installs = is_exact ? tree::select_exactly(inventory, operands) : inventory.select(operands);
    } else if (purpose == Purpose::change && !selection.is_by_option) {
        throw Error::input("no module was chosen").with_suggestion("give MODULE..., --generation NAME or --unused");
    } else {
        for (const tree::Install& install : inventory.installs()) selection.installs.push_back(&install);
    }
    if (options.has(option::generation)) {
        const tree::Generation generation =
            tree::find_generation(inventory, options.all(option::generation), options_for_kept_easyconfigs());
        std::erase_if(selection.installs,
                      [&](const auto* install) { return !generation.modules.contains(install->module); });
        selection.notes = generation.notes;
    }
    if (options.has(option::unused)) keep_unused(inventory, options, selection);
    Strings gaps = selection.usage ? selection.usage->gaps : Strings();
    report_gaps(gaps, invocation.settings, purpose);
    const Strings& unreadable = inventory.graph().unreadable();
    if ((selection.is_by_option || purpose == Purpose::change) && !unreadable.empty())
        selection.notes.push_back("what these modules need is not known, since you may not read them: " +
                                  first_few(unreadable, 3));
    for (const std::string& note : selection.notes) tell("note: " + note);
    append(selection.notes, std::move(gaps));
    return selection;
}

}  // namespace blocksmith::cli
