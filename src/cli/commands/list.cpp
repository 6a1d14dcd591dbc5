#include "cli/commands/commands.hpp"
#include "cli/commands/inventory.hpp"
#include "cli/commands/selection.hpp"
#include "system/files.hpp"
#include "tree/deprecating.hpp"
#include "tree/leftovers.hpp"

#include <fmt/core.h>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec measure{"measure", nullptr,
                             "Add up the files that are there now, also for installs without a record"};
}  // namespace option
namespace {

constexpr std::size_t shown_dependents = 3;

struct Listed {
    std::string module;
    std::optional<std::string> path, modulefile, alias_of;
    bool blocksmith = false, adopted = false;
    std::optional<std::string> installed;
    std::optional<std::int64_t> bytes;
    Strings dependents;
    std::optional<std::string> problem;
    std::optional<store::Deprecation> deprecated;
    // Only with --unused: the first with a usage log, the second without.
    std::optional<std::string> last_loaded;
    Strings used_to_build;
    BLOCKSMITH_FIELDS(module, path, modulefile, alias_of, blocksmith, adopted, installed, bytes, dependents, problem,
                      sparse(deprecated), sparse(last_loaded), sparse(used_to_build))
};

Listed describe_install(const tree::Install& install, bool measure) {
    const store::Place& place = install.place;
    const auto given = [](const std::string& text) { return text.empty() ? std::nullopt : std::optional(text); };
    Listed listed{
        .module = install.module,
        .path = given(place.install_dir),
        .modulefile = given(modulefile_of(install)),
        .alias_of = given(install.alias_of),
        .blocksmith = install.is_ours,
        .dependents = install.dependents,
        .problem = given(install.has_module || !install.damage.empty() ? install.damage : "it has no modulefile")};
    if (install.record) {
        listed.installed = given(install.record->installed);
        listed.bytes = install.record->bytes;
        listed.adopted = install.record->adopted.has_value();
    }
    if (measure && listed.path && is_within(place.install_dir, place.software_path))
        listed.bytes = tree::bytes_under(place.install_dir);
    return listed;
}

void add_use(const Selection& selection, Listed& listed) {
    if (selection.usage && selection.usage->last_loads.contains(listed.module))
        listed.last_loaded = tree::day_text(selection.usage->last_loads.at(listed.module));
    if (selection.unused && selection.unused->used_to_build.contains(listed.module))
        listed.used_to_build = selection.unused->used_to_build.at(listed.module);
}

struct TotalSize {
    std::int64_t bytes = 0;
    std::size_t unmeasured = 0;
};

/// An install counts once, however many modules it has. Removing a link frees nothing.
TotalSize total_size(const std::vector<Listed>& modules, bool as_freed) {
    std::map<std::string, std::optional<std::int64_t>> sizes;
    for (const Listed& module : modules) {
        if (module.path && !sizes[*module.path]) sizes[*module.path] = module.bytes;
    }
    TotalSize total;
    for (const auto& [path, bytes] : sizes) {
        if (as_freed && is_symlink(path)) continue;
        total.bytes += bytes.value_or(0);
        total.unmeasured += bytes ? 0 : 1;
    }
    return total;
}

std::string modules_cell(Strings modules, bool in_full) {
    if (const std::size_t count = modules.size(); !in_full && count > shown_dependents + 1) {
        modules.resize(shown_dependents);
        modules.push_back(fmt::format("{} more", count - shown_dependents));
    }
    return join(modules, ", ");
}

void print_modules(const std::vector<Listed>& modules, const Selection& selection, bool in_full) {
    std::vector<Strings> rows{{"MODULE", "SIZE", "INSTALLED"}};
    if (selection.unused) rows.front().emplace_back(selection.usage ? "LAST LOADED" : "USED TO BUILD");
    rows.front().emplace_back("NEEDED BY");
    for (std::string& heading : rows.front()) heading = painted(heading, Tone::heading);
    for (const Listed& module : modules) {
        Strings& row =
            rows.emplace_back(Strings{module.module + (module.alias_of     ? " -> " + *module.alias_of
                                                       : module.deprecated ? " (deprecated)"
                                                                           : ""),
                                      module.bytes ? size_text(*module.bytes) : "-",
                                      module.installed.value_or(module.blocksmith ? "-" : "by others").substr(0, 10)});
        if (selection.unused)
            row.push_back(selection.usage ? module.last_loaded.value_or("-")
                                          : modules_cell(module.used_to_build, in_full));
        row.push_back(modules_cell(module.dependents, in_full));
    }
    print_table(rows);
    for (const Listed& module : modules) {
        if (module.problem) tell("warning: " + module.module + ": " + *module.problem);
    }
}

void print_listing(const std::vector<Listed>& modules, const Selection& selection, bool in_full) {
    if (!modules.empty()) print_modules(modules, selection, in_full);
    if (selection.unused) {
        for (const auto& [module, doubt] : selection.unused->not_judged)
            tell(fmt::format("not judged: {}: {}", module, doubt));
    }
    const auto [bytes, unmeasured] = total_size(modules, selection.unused.has_value());
    tell(fmt::format("{}: {}, {}: {}{}", selection.unused ? "unused modules" : "modules", modules.size(),
                     selection.unused ? "space to free" : "size", size_text(bytes),
                     unmeasured > 0 ? fmt::format("; --measure adds the {} without a record", unmeasured) : ""));
}

Value listing_json(const std::vector<Listed>& modules, const Selection& selection) {
    Dict listing{{"modules", encode(modules)}};
    if (selection.is_by_option) listing.set("notes", selection.notes);
    if (!selection.unused) return listing;
    const TotalSize total = total_size(modules, true);
    listing.set("bytes", total.bytes);
    listing.set("unmeasured", static_cast<std::int64_t>(total.unmeasured));
    listing.set("not_judged", encode(selection.unused->not_judged));
    return listing;
}

ExitStatus run_list(const Invocation& invocation, const Options& options) {
    const tree::Inventory inventory = take_inventory(invocation);
    const Selection selection = select_modules(inventory, invocation, options, Purpose::show);
    std::vector<Listed> modules;
    for (const tree::Install* install : selection.installs) {
        Listed& listed = modules.emplace_back(describe_install(*install, options.has(option::measure)));
        listed.deprecated = tree::deprecation_of(inventory, *install);
        add_use(selection, listed);
    }
    if (invocation.settings[setting::json]) {
        print_json(listing_json(modules, selection));
    } else if (inventory.installs().empty()) {
        tell("there is no module in " + invocation.settings.all_modules_path());
    } else {
        print_listing(modules, selection, !invocation.operands.empty());
    }
    return ExitStatus::done;
}

}  // namespace

const CommandSpec list_command{
    "list",
    "[MODULE...]",
    "List the installed modules, with their sizes and what needs them",
    "A MODULE is NAME/VERSION, NAME, or a pattern with *; by default, all of the prefix, EasyBuild's too.\n\n"
    "  blocksmith list '*-foss-2022a*'\n"
    "  blocksmith list --unused --usage '/var/log/moduleUsage.log*' --since 2025-01-01",
    with_selection_options({option::measure}),
    run_list,
    "prefix,installpath,installpath-software,installpath-modules"};

}  // namespace blocksmith::cli
