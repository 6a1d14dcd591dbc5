#include "workflow/recipes/revisions.hpp"

#include "cluster/options.hpp"
#include "cluster/order.hpp"
#include "forge/contents.hpp"
#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "system/signals.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::workflow {
namespace {

using forge::Revision;
using plugins::Block;

Strings names_of(const Block& block) {
    Strings names = block.aliases;
    names.push_back(block.name);
    return names;
}

/// Those from `plugins`, and all that extend them.
std::vector<Block> blocks_from(const Strings& plugins, const Invocation& invocation) {
    std::deque<Block> others = easyblock_catalog(invocation).blocks();
    std::vector<Block> found;
    Strings names;
    const auto take = [&](const Block& block) {
        const auto is_found = [&](const std::string& name) { return contains(names, name); };
        if (!contains(plugins, block.plugin) && std::ranges::none_of(block.extends, is_found)) return false;
        append(names, names_of(found.emplace_back(block)));
        return true;
    };
    while (std::erase_if(others, take) > 0) continue;
    return found;
}

bool mentions(const Value& value, const Strings& names) {
    const auto within = [&](const Value& item) { return mentions(item, names); };
    if (value.is_text()) return contains(names, value.as_text());
    if (value.is_dict()) return std::ranges::any_of(value.as_dict(), within, &Entry::value);
    return value.is_list() && std::ranges::any_of(value.as_list(), within);
}

bool may_use(const resolve::Package& package, const Block& block) {
    const Dict& parameters = package.recipe.parameters;
    const Strings names = names_of(block);
    if (contains(names, recipe::core::easyblock(parameters).text_or(package.name)))
        return block.range.contains(package.version);
    return mentions(List{recipe::core::exts_defaultclass(parameters), recipe::core::exts_list(parameters),
                         recipe::core::default_easyblock(parameters), recipe::core::components(parameters)},
                    names);
}

Revision fetch(const Invocation& invocation, const std::string& repo, std::int64_t number, const std::string& commit) {
    const bool is_own_repo = repo.empty() || repo == invocation.settings[setting::repo];
    Revision revision = forge::fetch_revision(*connect(invocation, repo), number, commit,
                                              is_own_repo ? invocation.settings[setting::git_url] : "");
    invocation.tell("using " + report::words_for(revision.change));
    for (const std::string& file : forge::unused_files(revision)) {
        if (file.ends_with(".py") && contains(file, "easyblocks/")) {
            throw Error::input("the change edits an easyblock that is written in Python, which Blocksmith cannot load",
                               {report::printable(file)});
        }
        invocation.tell("note: " + report::printable(file) + " is edited, but is no recipe, patch, hook or easyblock");
    }
    if (!invocation.settings[setting::job]) return revision;
    return cluster::kept_for_jobs(std::move(revision),
                                  cluster::state_folder(invocation.settings, invocation.environment));
}

/// "12", or "OWNER/NAME#12".
Revision fetch_easyblocks(const Invocation& invocation, const std::string& name) {
    const std::size_t mark = name.rfind('#');
    const std::int64_t number = parse_integer(name.substr(mark + 1)).value_or(0);
    if (number < 1)
        throw Error::input("--include-easyblocks-from-pr takes NUMBER or OWNER/NAME#NUMBER, not '" + name + "'");
    Revision revision = fetch(invocation, mark == std::string::npos ? "" : name.substr(0, mark), number, "");
    if (forge::edited_easyblocks(revision, revision.head).empty())
        throw Error::input("pull request " + name + " edits no easyblock");
    return revision;
}

}  // namespace

std::unique_ptr<forge::Forge> connect(const Invocation& invocation, const std::string& repo) {
    const forge::ApiOptions options{
        .environment = invocation.environment,
        .say = [console = invocation.console](const std::string& line) { console->tell(line); },
        .sleep = sleep_interruptibly,
        .is_preview = invocation.settings[setting::preview]};
    return forge::connect(invocation.settings, repo.empty() ? invocation.settings[setting::repo] : repo,
                          invocation.tokens, options);
}

Revisions::Revisions(const Invocation& invocation) : invocation_(invocation) {
    const Settings& settings = invocation.settings;
    has_main_ = settings.has(setting::from_pr) || settings.has(setting::from_commit);
    const std::int64_t number = parse_integer(join(settings[setting::from_pr], ",")).value_or(0);
    if (settings.has(setting::from_pr) && number < 1) throw Error::input("--from-pr takes a pull request's number");
    if (has_main_) all_.push_back(fetch(invocation, "", number, settings[setting::from_commit]));
    for (const std::string& name : settings[setting::include_easyblocks_from_pr])
        all_.push_back(fetch_easyblocks(invocation, name));
    invocation.tell(
        "warning: this runs the change's code as you: its easyblocks and hooks and, in a build, its commands");
}

Revisions Revisions::for_host(const std::string& host) const {
    Revisions copy = *this;
    copy.invocation_.settings.assign(setting::host, host, "command line");
    return copy;
}

Invocation Revisions::side(forge::Tree Revision::*tree) const {
    Invocation side = invocation_;
    side.operands.clear();
    for (const Revision& revision : all_) {
        side.settings = &revision == main()
                            ? forge::with_tree(side.settings, side.installation, revision, revision.*tree)
                            : forge::with_edited_easyblocks(side.settings, revision, revision.*tree);
        side.tested.push_back(revision.change);
    }
    return side;
}

// In a checkout of the repository, a path would otherwise find the recipe as it is without the change.
Strings Revisions::files_for(const Strings& operands) const {
    const Invocation after = head();
    const resolve::Finder finder(options_without_rules(after, operands).recipe_paths);
    const Strings own = main() ? forge::recipes_in(main()->head) : Strings();
    Strings files;
    for (const std::string& operand : operands) {
        const std::string inside = main() ? join_path(main()->head.folder, operand) : operand;
        for (const std::string& file : finder.locate_all({path_exists(inside) ? inside : operand})) {
            const auto same =
                std::ranges::find_if(own, [&](const std::string& each) { return base_name(each) == base_name(file); });
            files.push_back(same == own.end() || contains(own, absolute_path(file)) ? absolute_path(file) : *same);
        }
    }
    return files;
}

std::vector<Block> Revisions::touched_easyblocks() const {
    Strings now, before;
    for (const Revision& revision : all()) {
        append(now, forge::edited_easyblocks(revision, revision.head));
        append(before, forge::edited_easyblocks(revision, revision.base));
    }
    std::vector<Block> blocks;
    const auto error = now.empty() ? std::nullopt : catch_error([&] { blocks = blocks_from(now, head()); });
    if (!error && before.size() <= now.size()) return blocks;
    // The base tells which recipes a plugin concerns that is gone, or no longer compiles.
    if (error && before.empty()) throw Error(*error);
    append(blocks, blocks_from(before, base()));
    return blocks;
}

Strings Revisions::recipes() const {
    if (!invocation_.operands.empty()) return files_for(invocation_.operands);
    Strings edited = main() ? forge::edited_recipes(*main()) : Strings();
    const std::vector<Block> blocks = touched_easyblocks();
    const bool edits_hooks = main() && forge::edits_hooks(*main());
    if (blocks.empty() && !edits_hooks) return edited;

    std::set<std::string> touched(edited.begin(), edited.end());
    const resolve::Resolver after(resolve_options(head()));
    // The change may well mend a rule that the base cannot load.
    std::optional<resolve::Resolver> before;
    if (edits_hooks) catch_error([&] { before.emplace(resolve_options(base())); });
    Strings candidates = main() ? forge::recipes_in(main()->head) : Strings();
    if (candidates.empty()) candidates = after.finder().all();
    for (const std::string& file : candidates) {
        throw_if_interrupted();
        std::optional<resolve::Package> now;
        std::vector<resolve::Effect> effects, earlier;
        catch_error([&] { effects = now.emplace(after.resolve(file)).edits.effects; });
        if (before) catch_error([&] { earlier = before->resolve(in_base(file).value_or(file)).edits.effects; });
        const auto is_used = [&](const Block& block) { return may_use(now.value(), block); };
        const bool differs = edits_hooks && effects != with_head_paths(earlier);
        if (differs || (now && std::ranges::any_of(blocks, is_used))) touched.insert(file);
    }
    return {touched.begin(), touched.end()};
}

std::optional<std::string> Revisions::in_base(const std::string& recipe) const {
    return main() ? forge::in_base(*main(), recipe) : recipe;
}

void Revisions::move_to_head(Value& value) const {
    const auto moved = [&](std::string text) {
        for (const Revision& each : all_) {
            if (!each.base.folder.empty())
                text = replace_all(text, "/trees/" + each.change.base, "/trees/" + each.change.commit);
        }
        return text;
    };
    if (value.is_text()) value = moved(value.as_text());
    if (value.is_list()) {
        for (Value& item : value.as_list()) move_to_head(item);
    }
    if (!value.is_dict()) return;
    for (Entry& entry : value.as_dict()) {
        entry.key = moved(entry.key);
        move_to_head(entry.value);
    }
}

Error nothing_touched() {
    return Error::input("the change touches no recipe on this host").with_suggestion("name the recipes to use it with");
}

}  // namespace blocksmith::workflow
