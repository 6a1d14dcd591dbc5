#include "workflow/recipes/revisions.hpp"

#include "cluster/options.hpp"
#include "cluster/order.hpp"
#include "forge/contents.hpp"
#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "store/moves.hpp"
#include "system/digest.hpp"
#include "system/signals.hpp"
#include "workflow/resolving.hpp"

#include <algorithm>
#include <map>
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

Strings edited_files_of(const Revision& revision) {
    const Strings recipes = forge::edited_recipes(revision);
    Strings files;
    for (const std::string& changed : revision.changed) {
        const std::string file = join_path(revision.head.folder, changed);
        const auto is_beside = [&](const std::string& recipe) { return parent_path(recipe) == parent_path(file); };
        if (is_file(file) && !is_symlink(file) && std::ranges::any_of(recipes, is_beside)) files.push_back(file);
    }
    return files;
}

/// `files` without namesakes. One among `preferred` takes the place of the others of its name.
Strings one_of_each_name(const Strings& preferred, const Strings& files) {
    std::map<std::string, std::string> by_name;
    for (const std::string& file : files) by_name.emplace(base_name(file), file);
    for (const std::string& file : preferred) {
        if (by_name.contains(base_name(file))) by_name[base_name(file)] = file;
    }
    Strings chosen;
    for (const auto& [name, file] : by_name) chosen.push_back(file);
    return chosen;
}

std::string recipes_repo(const Settings& settings) {
    return settings.value(setting::repo).text_or("easybuilders/easybuild-easyconfigs");
}

// EasyBuild and its forks keep easyblocks apart. A site has them with its recipes.
std::string easyblocks_repo(const Settings& settings) {
    const std::string repo = recipes_repo(settings);
    return base_name(repo) == "easybuild-easyconfigs" ? parent_path(repo) + "/easybuild-easyblocks" : repo;
}

Revision fetch(const Invocation& invocation, const std::string& repo, std::int64_t number, const std::string& commit,
               const forge::FileChoice& choose = {}) {
    const Settings& settings = invocation.settings;
    const std::string git_url = repo == recipes_repo(settings) ? settings[setting::git_url] : "";
    Revision revision = forge::fetch_revision(*connect(invocation, repo), number, commit, git_url, choose);
    invocation.tell("using " + report::words_for(revision.change));
    for (const std::string& file : choose ? Strings() : forge::unused_files(revision)) {
        const char* why = file.ends_with(".py") ? "a change's Python hooks, toolchains and naming schemes are not run"
                                                : "is not a recipe, patch, hook or easyblock";
        invocation.tell(join_words({"note:", report::printable(file), "is edited, but", why}));
    }
    if (!settings[setting::job]) return revision;
    return cluster::kept_for_jobs(std::move(revision), cluster::state_folder(settings, invocation.environment));
}

/// `name` is a pull request's number or a commit's id, perhaps after "OWNER/NAME#".
Revision fetch_easyblocks(const Invocation& invocation, const std::string& name, bool is_commit) {
    const std::size_t mark = name.rfind('#');
    const std::string id = name.substr(mark + 1);
    const std::int64_t number = is_commit ? 0 : parse_integer(id).value_or(0);
    if (!is_commit && number < 1)
        throw Error::input("--include-easyblocks-from-pr takes NUMBER or OWNER/NAME#NUMBER, not '" + name + "'");
    const std::string repo = mark == std::string::npos ? easyblocks_repo(invocation.settings) : name.substr(0, mark);
    Revision revision = fetch(invocation, repo, number, is_commit ? id : "");
    if (!forge::edited_easyblocks(revision, revision.head).empty()) return revision;
    if (!is_commit) throw Error::input("pull request " + name + " edits no easyblock");
    invocation.tell("warning: commit " + name + " edits no easyblock, so none is taken from it");
    return revision;
}

/// Each tree also has the files of the other pull requests as they were before, so the edited ones are linked into one
/// directory for the front of the robot path.
std::string edits_of_all(std::span<const Revision> revisions) {
    std::map<std::string, std::string> files;
    std::string commits;
    for (const Revision& revision : revisions) {
        commits += revision.change.commit;
        for (const std::string& file : edited_files_of(revision)) {
            if (read_file(files.emplace(base_name(file), file).first->second) != read_file(file))
                throw Error::input("two of the pull requests edit " + report::printable(base_name(file)));
        }
    }
    std::string directory = revisions.front().head.folder + "/.with-" + sha256_of_text(commits).substr(0, 8);
    make_directories(directory);
    for (const auto& [name, file] : files) {
        if (!path_exists(join_path(directory, name))) store::put_link(join_path(directory, name), file);
    }
    return directory;
}

}  // namespace

void warn_of_foreign_code(const Invocation& invocation) {
    invocation.tell(
        "warning: this runs the change's code as you: its easyblocks and hooks and, in a build, its commands");
}

std::vector<Revision> fetch_changes(const Invocation& invocation, const forge::FileChoice& choose) {
    const Settings& settings = invocation.settings;
    const std::string commit = settings[setting::from_commit];
    std::vector<std::int64_t> numbers;
    for (const std::string& text : settings[setting::from_pr]) {
        const std::int64_t number = parse_integer(text).value_or(0);
        if (number < 1) throw Error::input("--from-pr takes the numbers of pull requests, not '" + text + "'");
        add_once(numbers, number);
    }
    if (!commit.empty() && numbers.size() > 1) throw Error::input("--from-commit cannot go with several pull requests");
    if (!commit.empty() && numbers.empty()) numbers.push_back(0);
    std::vector<Revision> revisions;
    revisions.reserve(numbers.size());
    for (const std::int64_t number : numbers)
        revisions.push_back(fetch(invocation, recipes_repo(settings), number, commit, choose));
    return revisions;
}

std::unique_ptr<forge::Forge> connect(const Invocation& invocation, const std::string& repo) {
    const forge::ApiOptions options{
        .environment = invocation.environment,
        .say = [console = invocation.console](const std::string& line) { console->tell(line); },
        .sleep = sleep_interruptibly,
        .is_preview = invocation.settings[setting::preview]};
    return forge::connect(invocation.settings, repo.empty() ? invocation.settings[setting::repo] : repo,
                          invocation.tokens, options);
}

Revisions::Revisions(const Invocation& invocation)
    : invocation_(invocation), all_(fetch_changes(invocation)), tested_count_(all_.size()) {
    const Settings& settings = invocation.settings;
    for (const std::string& name : settings[setting::include_easyblocks_from_pr])
        all_.push_back(fetch_easyblocks(invocation, name, false));
    if (settings.has(setting::include_easyblocks_from_commit))
        all_.push_back(fetch_easyblocks(invocation, settings[setting::include_easyblocks_from_commit], true));
    warn_of_foreign_code(invocation);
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
        side.settings = side.tested.size() < invocation_.tested.size() + tested_count_
                            ? forge::with_tree(side.settings, side.installation, revision, revision.*tree)
                            : forge::with_edited_easyblocks(side.settings, revision, revision.*tree);
        side.tested.push_back(revision.change);
    }
    if (tested_count_ > 1 && tree == &Revision::head) side.settings.prepend_robot_paths({edits_of_all(under_test())});
    return side;
}

// In a checkout of the repository, a path would otherwise find the recipe as it is without the change.
Strings Revisions::files_for(const Strings& operands) const {
    const Invocation after = head();
    const resolve::Finder finder(options_without_rules(after, operands).recipe_paths);
    Strings own = tested_count_ > 1 ? edited_files() : Strings();
    for (const Revision& revision : under_test()) append(own, forge::recipes_in(revision.head));
    Strings files;
    for (const std::string& operand : operands) {
        std::string place = operand;
        for (const Revision& revision : under_test()) {
            if (std::string inside = join_path(revision.head.folder, operand); path_exists(inside))
                place = std::move(inside);
        }
        for (const std::string& file : finder.locate_all({place})) {
            const auto same =
                std::ranges::find_if(own, [&](const std::string& each) { return base_name(each) == base_name(file); });
            files.push_back(same == own.end() || (tested_count_ == 1 && contains(own, absolute_path(file)))
                                ? absolute_path(file)
                                : *same);
        }
    }
    return files;
}

Strings Revisions::edited_files() const {
    Strings files;
    for (const Revision& revision : under_test()) append(files, edited_files_of(revision));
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
    Strings edited, candidates;
    for (const Revision& revision : under_test()) append(edited, forge::edited_recipes(revision));
    if (tested_count_ > 1) edited = one_of_each_name(edited_files(), edited);
    const std::vector<Block> blocks = touched_easyblocks();
    const bool edits_hooks = std::ranges::any_of(under_test(), forge::edits_hooks);
    if (blocks.empty() && !edits_hooks) return edited;

    std::set<std::string> touched(edited.begin(), edited.end());
    const resolve::Resolver after(resolve_options(head()));
    // The change may well mend a rule that the base cannot load.
    std::optional<resolve::Resolver> before;
    if (edits_hooks) catch_error([&] { before.emplace(resolve_options(base())); });
    for (const Revision& revision : under_test()) append(candidates, forge::recipes_in(revision.head));
    if (tested_count_ > 1) candidates = one_of_each_name(edited, candidates);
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
    for (const Revision& revision : under_test()) {
        if (is_within(recipe, revision.head.folder)) return forge::in_base(revision, recipe);
    }
    return recipe;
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
