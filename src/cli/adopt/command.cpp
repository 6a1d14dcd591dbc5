#include "cli/adopt/command.hpp"

#include "cli/commands/confirming.hpp"
#include "cli/commands/inventory.hpp"
#include "system/signals.hpp"
#include "system/wording.hpp"
#include "tree/adoption.hpp"
#include "workflow/resolving.hpp"
#include "workflow/retiring.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blocksmith::cli {
namespace option {
constexpr OptionSpec all{"all", nullptr, "Adopt every install of EasyBuild's in the prefix"};
constexpr OptionSpec again{"again", nullptr, "Also those that are adopted already, with their files as they are now"};
}  // namespace option
namespace {

using tree::AdoptionStatus;

void print_adoption(const tree::Adoption& adoption) {
    const std::string why = adoption.why.value_or("");
    if (!adoption.draft)
        return print_line(fmt::format("{}: {}, {}", adoption.module, painted_state(enum_name(adoption.status)), why));
    print_line(adoption.module);
    print_line(fmt::format("  {} {}{}", why.empty() ? "write" : "replace", adoption.draft->place().record_dir(),
                           why.empty() ? "" : ": " + why));
    for (const std::string& note : adoption.notes) print_line("  note: " + note);
}

void tell_of_adoption(const tree::Adoption& adoption) {
    constexpr std::size_t most_named = 3;
    if (adoption.status == AdoptionStatus::failed)
        return tell(fmt::format("error: {} is not adopted: {}", adoption.module, adoption.why.value_or("")));
    tell(fmt::format("adopted {} ({}, files: {})", adoption.module, size_text(adoption.bytes.value_or(0)),
                     adoption.files.value_or(0)));
    if (!adoption.site_files.empty())
        tell("  added after its build, so rebuilds and uninstall keep: " + first_few(adoption.site_files, most_named));
}

std::vector<tree::Adoption> plan_adoptions_of(const Invocation& invocation, const Options& options) {
    const tree::Inventory inventory = take_inventory(invocation);
    Invocation for_recipes = invocation;
    for_recipes.operands.clear();  // they are modules, and no paths to look for recipes in
    resolve::Options as_built = workflow::options_without_rules(for_recipes, {});
    as_built.use_existing_modules = true;
    const resolve::Resolver with_rules(workflow::resolve_options(for_recipes)), without_rules(std::move(as_built));
    return tree::plan_adoptions(inventory, invocation.operands,
                                {with_rules, without_rules, options.has(option::again)});
}

ExitStatus run_adopt(const Invocation& invocation, const Options& options) {
    const Settings& settings = invocation.settings;
    if (invocation.operands.empty() != options.has(option::all))
        throw Error::input("'adopt' needs either modules or --all");
    workflow::recover_tree(invocation);
    std::vector<tree::Adoption> adoptions = plan_adoptions_of(invocation, options);
    const auto count = [&](AdoptionStatus status) {
        return std::ranges::count(adoptions, status, &tree::Adoption::status);
    };
    for (const tree::Adoption& adoption : adoptions) {
        if (!settings[setting::json]) print_adoption(adoption);
    }
    const bool has_work = count(AdoptionStatus::adoptable) > 0;
    const bool adopts = has_work && !settings[setting::preview] && is_confirmed(invocation, options);
    flush_results();
    catch_interruptions();
    if (adopts) tree::carry_out(adoptions, settings[setting::parallel], invocation.redactor(), tell_of_adoption);

    Strings counts;
    for (const AdoptionStatus status :
         {AdoptionStatus::adopted, AdoptionStatus::adoptable, AdoptionStatus::skipped, AdoptionStatus::failed}) {
        if (count(status) > 0) counts.push_back(fmt::format("{} {}", count(status), enum_name(status)));
    }
    tell(adoptions.empty() ? "there is no module in " + settings.all_modules_path()
                           : counted(adoptions.size(), "module") + ": " + join(counts, ", "));
    if (!adopts) tell("nothing was changed");
    if (settings[setting::json])
        print_json(Dict{{"adopted", count(AdoptionStatus::adopted) > 0}, {"modules", encode(adoptions)}});
    const bool is_declined = has_work && !adopts && !settings[setting::preview];
    return is_declined || count(AdoptionStatus::failed) > 0 ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

const CommandSpec adopt_command{
    "adopt",
    "[MODULE...]",
    "Give installs that EasyBuild built a record",
    "The record is made from the easyconfig kept in the install and the files that are there. Nothing changes that\n"
    "EasyBuild or users read. A MODULE is NAME/VERSION, NAME, or a pattern with *.\n"
    "It shows what it will write, and on a terminal it asks. With --preview it only shows.\n\n"
    "  blocksmith adopt --all --preview\n"
    "  blocksmith adopt '*-foss-2023a*'",
    {option::all, option::again, option::yes},
    with_dry_hooks<run_adopt>,
    "preview,prefix,installpath,installpath-software,installpath-modules,hooks,parallel"};

}  // namespace blocksmith::cli
