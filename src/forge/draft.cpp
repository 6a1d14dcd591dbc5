#include "forge/draft.hpp"

#include "forge/contents.hpp"
#include "system/pattern.hpp"
#include "system/wording.hpp"

namespace blocksmith::forge {
namespace {

std::string top_of_checkout(const Strings& files, const Environment& environment) {
    std::string folder = absolute_path(files.empty() ? "." : files.front());
    while (!is_directory(folder)) folder = parent_path(folder);
    if (const auto top = Git(folder, environment).try_run({"rev-parse", "--show-toplevel"})) return real_path(*top);
    throw Error::input("a pull request is made from a git checkout, and this is in none", {folder});
}

std::string title_for(Strings changed, bool are_all_new) {
    for (std::string& file : changed) file = base_name(file);
    return (are_all_new ? "Add " : "Update ") + first_few(changed, 3);
}

}  // namespace

Draft::Draft(Forge& forge, DraftOptions options)
    : forge_(forge),
      options_(std::move(options)),
      top_(top_of_checkout(options_.files, forge.api().options().environment)),
      git_(top_, forge.api().options().environment) {
    const Project project = forge.project();
    if (options_.base_branch.empty()) options_.base_branch = project.default_branch;
    if (options_.branch == options_.base_branch) throw Error::input("a pull request needs a branch of its own");
    if (!options_.branch.empty() && !git_.try_run({"check-ref-format", "refs/heads/" + options_.branch}))
        throw Error::input("'" + options_.branch + "' cannot be the name of a branch");
    const std::string target = git_.fetch(options_.git_url.empty() ? project.clone_url : options_.git_url,
                                          "refs/heads/" + options_.base_branch);
    // On the target's tip, whole files from an older checkout would undo what others have changed since.
    const auto base = git_.try_run({"merge-base", "HEAD", target});
    if (!base) throw Error::input("this checkout has no history in common with " + forge.repo(), {top_});

    const Strings files = files_to_take(*base);
    const std::string tree = tree_with(files, *base);
    const auto differing = [&](const char* kinds) {
        return git_.list({"diff-tree", "-r", "-z", "--name-only", std::string("--diff-filter=") + kinds, *base, tree});
    };
    const Strings changed = differing("ADMT");
    if (changed.empty()) throw Error::input("nothing differs from the branch " + options_.base_branch);
    if (options_.title.empty()) options_.title = title_for(changed, changed == differing("A"));
    if (options_.message.empty()) options_.message = options_.title;
    // Named after its content, so that a second try finds the first one's branch.
    if (options_.branch.empty()) options_.branch = "blocksmith-" + tree.substr(0, 10);

    const std::string ref = "refs/heads/" + options_.branch;
    const bool was_pushed = !git_.run({"ls-remote", "--", options_.remote, ref}).empty();
    std::string commit = was_pushed ? git_.fetch(options_.remote, ref) : "";
    const std::string parent = was_pushed ? commit : *base;
    const std::string content = was_pushed ? tree_with(files, parent) : tree;
    if (content != git_.run({"rev-parse", parent + "^{tree}"}))
        commit = git_.run({"commit-tree", content, "-p", parent, "-m", options_.message});
    revision_ = git_.check_out({forge.repo(), 0, commit, git_.run({"merge-base", commit, target})});
}

Strings Draft::files_to_take(const std::string& base) const {
    Strings files;
    for (const std::string& file : options_.files) {
        const std::string path = join_path(real_path(parent_path(absolute_path(file))), base_name(absolute_path(file)));
        if (!is_within(path, top_)) throw Error::input("this is outside the checkout " + top_, {file});
        files.push_back(path == top_ ? "." : path.substr(top_.size() + 1));
        if (!path_exists(path) && !git_.try_run({"cat-file", "-e", base + ":" + files.back()}))
            throw Error::input("there is no such file", {file});
    }
    if (!files.empty()) return files;
    files = git_.list({"diff", "-z", "--name-only", "--no-renames", base});
    // Other files that git does not know may be private.
    for (const std::string& file : git_.list({"ls-files", "-z", "--others", "--exclude-standard"})) {
        if (role_of(top_, file) != Role::other || file.ends_with(".patch") || file.ends_with(".diff")) {
            files.push_back(file);
        } else {
            forge_.api().options().say("note: " + file + " is left out; name it or add it to git to include it");
        }
    }
    return files;
}

std::string Draft::tree_with(const Strings& files, const std::string& parent) const {
    const Environment index{{"GIT_INDEX_FILE", scratch_ / "index"}};
    git_.run({"read-tree", parent}, index);
    for (const std::string& file : files) {
        const bool is_folder = is_directory(join_path(top_, file)) && !is_symlink(join_path(top_, file));
        git_.run(
            is_folder ? Strings{"add", "--all", "--", file} : Strings{"update-index", "--add", "--remove", "--", file},
            index);
    }
    return git_.run({"write-tree"}, index);
}

void Draft::push() {
    git_.run({"push", "--quiet", "--", options_.remote, revision_.change.commit + ":refs/heads/" + options_.branch});
}

Opened Draft::open() {
    const std::optional remote = git_.try_run({"config", "--get", "remote." + options_.remote + ".url"});
    std::string fork = repo_in_url(remote.value_or(options_.remote));
    if (fork.empty() || fork.ends_with("/" + forge_.repo())) fork = forge_.repo();
    const Proposal proposal{options_.title, options_.description, fork, options_.branch, options_.base_branch};
    std::string url = forge_.find_proposal(proposal);
    if (!url.empty()) return {url, false};
    forge_.api().settle([&](bool is_repeat) {
        if (is_repeat) url = forge_.find_proposal(proposal);
        if (url.empty()) url = forge_.propose(proposal);
    });
    return {url, true};
}

std::string repo_in_url(const std::string& url) {
    static const Pattern remote(
        R"(\A(?:(?:https?|ssh|git)://[^/]+/|[^/:]+:(?!//)/?)([\w.-]+(?:/[\w.-]+?)+?)(?:\.git)?/?\z)");
    const auto match = remote.search(url);
    return match ? (*match)[1] : "";
}

}  // namespace blocksmith::forge
