#include "cli/call/changes.hpp"

#include "cli/call/resolving.hpp"
#include "cli/call/stack.hpp"
#include "cli/call/trying.hpp"
#include "cli/terminal/output.hpp"
#include "cluster/options.hpp"
#include "cluster/revisions.hpp"
#include "forge/contents.hpp"
#include "report/escaping.hpp"
#include "report/formats.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/version.hpp>

#include <algorithm>
#include <set>

namespace blocksmith::cli {
namespace {

using forge::Revision;

Strings names_of(const Value& block) {
    Strings names = block["aliases"].texts();
    names.push_back(block["name"].as_text());
    return names;
}

/// Those from `plugins`, and all that extend them.
List blocks_from(const Strings& plugins, const Invocation& invocation) {
    const schedule::WorkerSetup worker_setup = worker_setup_of(invocation);
    List others = schedule::Worker(worker_setup).catalog(relay)["easyblocks"].items();
    List found;
    Strings names;
    const auto take = [&](const Value& block) {
        const Strings parents = block["extends"].texts();
        if (!contains(plugins, block["plugin"].as_text()) &&
            std::none_of(parents.begin(), parents.end(),
                         [&](const std::string& name) { return contains(names, name); }))
            return false;
        for (std::string& name : names_of(found.emplace_back(block))) names.push_back(std::move(name));
        return true;
    };
    while (std::erase_if(others, take) > 0) continue;
    return found;
}

bool mentions(const Value& value, const Strings& names) {
    if (value.is_text()) return contains(names, value.as_text());
    if (value.is_dict()) {
        const Dict& entries = value.as_dict();
        return std::any_of(entries.begin(), entries.end(),
                           [&](const Entry& each) { return mentions(each.value, names); });
    }
    return value.is_list() && std::any_of(value.as_list().begin(), value.as_list().end(),
                                          [&](const Value& item) { return mentions(item, names); });
}

bool may_use(const resolve::Package& package, const Value& block) {
    const Dict& parameters = package.recipe.parameters;
    const Strings names = names_of(block);
    if (contains(names, parameters["easyblock"].text_or(package.name)))
        return version_in(package.version, block["versions"].text_or());
    return mentions(List{parameters["exts_defaultclass"], parameters["exts_list"], parameters["default_easyblock"],
                         parameters["components"]},
                    names);
}

Revision fetch(const Invocation& invocation, const std::string& repo, std::int64_t number, const std::string& commit) {
    const bool is_own_repo = repo.empty() || repo == invocation.settings.text("repo");
    Revision revision = forge::fetch_revision(*connect(invocation, repo), number, commit,
                                              is_own_repo ? invocation.settings.text("git-url") : "");
    tell("using " + report::words_for(revision.change));
    for (const std::string& file : forge::unused_files(revision)) {
        if (file.ends_with(".py") && contains(file, "easyblocks/")) {
            throw Error::input("the change edits an easyblock that is written in Python, which Blocksmith cannot load",
                               {report::printable(file)});
        }
        tell("note: " + report::printable(file) + " is edited, but is no recipe, patch, hook or easyblock");
    }
    if (!invocation.settings.flag("job")) return revision;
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

std::unique_ptr<forge::Forge> connect(const Invocation& invocation, const std::string& repo, List* previews) {
    forge::ApiOptions options{.environment = invocation.environment,
                              .say = [](const std::string& line) { tell(line); },
                              .sleep = sleep_interruptibly};
    if (previews && invocation.settings.flag("preview")) {
        options.preview = [previews](const std::string& method, const std::string& url, const Value& body) {
            previews->emplace_back(Dict{{"method", method}, {"url", url}, {"body", body}});
        };
    }
    return forge::connect(invocation.settings, repo.empty() ? invocation.settings.text("repo") : repo,
                          invocation.tokens, options);
}

bool names_changes(const Settings& settings) {
    return settings.flag("from-pr") || settings.flag("from-commit") || settings.flag("include-easyblocks-from-pr");
}

Changes::Changes(const Invocation& invocation) : invocation_(invocation) {
    const Settings& settings = invocation.settings;
    if (settings.flag("from-pr") || settings.flag("from-commit"))
        main_ = fetch(invocation, "", settings.count("from-pr"), settings.text("from-commit"));
    for (const std::string& name : settings.list("include-easyblocks-from-pr"))
        easyblocks_.push_back(fetch_easyblocks(invocation, name));
    tell("warning: this runs the change's code as you: its easyblocks and hooks and, in a build, its commands");
}

Changes::Changes(Invocation invocation, Revision revision, std::vector<Revision> easyblocks)
    : invocation_(std::move(invocation)), main_(std::move(revision)), easyblocks_(std::move(easyblocks)) {}

Changes Changes::for_host(const std::string& host) const {
    Changes copy = *this;
    copy.invocation_.settings.assign("host", host, "command line");
    return copy;
}

Invocation Changes::side(forge::Tree Revision::*tree) const {
    Invocation side = invocation_;
    side.operands.clear();
    const auto note = [&](const report::Change& change) {
        side.changes.emplace_back(
            Dict{{"repo", change.repo}, {"pr", change.pr}, {"commit", change.commit}, {"base", change.base}});
    };
    if (main_) {
        side.settings = forge::with_tree(side.settings, side.installation, *main_, *main_.*tree);
        note(main_->change);
    }
    for (const Revision& revision : easyblocks_) {
        side.settings = forge::with_edited_easyblocks(side.settings, revision, revision.*tree);
        note(revision.change);
    }
    return side;
}

Invocation Changes::head() const {
    return side(&Revision::head);
}

Invocation Changes::base() const {
    return side(&Revision::base);
}

// In a checkout of the repository, a path would otherwise find the recipe as it is without the change.
Strings Changes::files_for(const Strings& operands) const {
    const Invocation after = head();
    const resolve::Finder finder(
        resolve::options_from(after.settings, after.installation, after.environment, operands).recipe_paths);
    const Strings own = main_ ? forge::recipes_in(main_->head) : Strings();
    Strings files;
    for (const std::string& operand : operands) {
        const std::string inside = main_ ? join_path(main_->head.folder, operand) : operand;
        for (const std::string& file : finder.locate_all({path_exists(inside) ? inside : operand})) {
            const auto same = std::find_if(own.begin(), own.end(),
                                           [&](const std::string& each) { return base_name(each) == base_name(file); });
            files.push_back(same == own.end() || contains(own, absolute_path(file)) ? absolute_path(file) : *same);
        }
    }
    return files;
}

std::vector<Revision> Changes::revisions() const {
    std::vector<Revision> all = easyblocks_;
    if (main_) all.insert(all.begin(), *main_);
    return all;
}

List Changes::touched_easyblocks() const {
    Strings now, before;
    for (const Revision& revision : revisions()) {
        for (std::string& file : forge::edited_easyblocks(revision, revision.head)) now.push_back(std::move(file));
        for (std::string& file : forge::edited_easyblocks(revision, revision.base)) before.push_back(std::move(file));
    }
    List blocks;
    const auto error = catch_error([&] { blocks = now.empty() ? List() : blocks_from(now, head()); });
    if (!error && before.size() <= now.size()) return blocks;
    // The base tells which recipes a plugin concerns that is gone, or no longer compiles.
    if (error && before.empty()) throw Error(*error);
    for (Value& block : blocks_from(before, base())) blocks.push_back(std::move(block));
    return blocks;
}

Strings Changes::recipes() const {
    if (!invocation_.operands.empty()) return files_for(invocation_.operands);
    Strings edited = main_ ? forge::edited_recipes(*main_) : Strings();
    const List blocks = touched_easyblocks();
    const bool edits_hooks = main_ && forge::edits_hooks(*main_);
    if (blocks.empty() && !edits_hooks) return edited;

    std::set<std::string> touched(edited.begin(), edited.end());
    const resolve::Resolver after(resolve_options(head()));
    // The change may well mend a rule that the base cannot load.
    std::optional<resolve::Resolver> before;
    if (edits_hooks) catch_error([&] { before.emplace(resolve_options(base())); });
    Strings candidates = main_ ? forge::recipes_in(main_->head) : Strings();
    if (candidates.empty()) candidates = after.finder().all();
    for (const std::string& file : candidates) {
        throw_if_interrupted();
        std::optional<resolve::Package> now, then;
        catch_error([&] { now = after.resolve(file); });
        if (before) catch_error([&] { then = before->resolve(in_base(file).value_or(file)); });
        const auto is_used = [&](const Value& block) { return may_use(now.value(), block); };
        const bool differs =
            edits_hooks && (now ? now->edits : Value()) != with_head_paths(then ? then->edits : Value());
        if (differs || (now && std::any_of(blocks.begin(), blocks.end(), is_used))) touched.insert(file);
    }
    return {touched.begin(), touched.end()};
}

std::optional<std::string> Changes::in_base(const std::string& recipe) const {
    return main_ ? forge::in_base(*main_, recipe) : recipe;
}

Value Changes::with_head_paths(const Value& from_base) const {
    std::string json = to_json(from_base);
    const auto move = [&](const Revision& revision) {
        if (!revision.base.folder.empty())
            json = replace_all(json, "/trees/" + revision.change.base, "/trees/" + revision.change.commit);
    };
    if (main_) move(*main_);
    for (const Revision& revision : easyblocks_) move(revision);
    return parse_json(json);
}

Error nothing_touched() {
    return Error::input("the change touches no recipe on this host").with_suggestion("name the recipes to use it with");
}

Invocation with_changes(const Invocation& invocation) {
    if (!names_changes(invocation.settings)) return names_stack(invocation) ? invocation : with_tries(invocation);
    const Changes changes(invocation);
    Invocation result = changes.head();
    if (names_stack(invocation)) {
        result.operands = invocation.operands;
        return result;
    }
    result.operands = changes.recipes();
    if (result.operands.empty()) throw nothing_touched();
    return with_tries(result);
}

}  // namespace blocksmith::cli
