#include "forge/repository.hpp"

#include "report/escaping.hpp"
#include "sources/git.hpp"
#include "store/lock.hpp"
#include "system/cache.hpp"
#include "system/digest.hpp"
#include "system/lists.hpp"
#include "system/pattern.hpp"
#include "system/process.hpp"

#include <algorithm>

namespace blocksmith::forge {
namespace {

constexpr std::size_t max_git_output = std::size_t{256} << 20;

bool is_commit_id(std::string_view text) {
    static const Pattern id(R"(\A([0-9a-f]{40}|[0-9a-f]{64})\z)");
    return id.found_in(text);
}

/// The ref comes second, since it may have moved on; but not every server hands out a commit by its id.
void obtain(const Git& git, const std::string& url, const std::string& commit, const std::string& ref) {
    const auto is_here = [&] { return git.try_run({"rev-parse", "--verify", "--quiet", "refs/fetched/" + commit}); };
    if (is_here()) return;
    if (!git.try_run({"merge-base", "--is-ancestor", commit, commit})) {
        const auto error = catch_error([&] { git.fetch(url, commit); });
        if (error && ref.empty()) throw Error(*error);
        if (error) git.fetch(url, ref);
    }
    if (!git.try_run({"update-ref", "refs/fetched/" + commit, commit + "^{commit}"}))
        throw Error::failure("the repository has no commit " + commit + "; was it replaced by a forced push?");
}

PullRequest look_up(Forge& forge, std::int64_t number) {
    try {
        return forge.pull_request(number);
    } catch (const Refusal& refusal) {
        if (refusal.code != 404) throw;
        throw Error::input(forge.repo() + " has no pull request " + std::to_string(number))
            .with_context(refusal.message)
            .with_suggestion("a private repository needs a token");
    }
}

}  // namespace

Git::Git(std::string folder, Environment environment)
    : folder_(std::move(folder)), environment_(std::move(environment)) {
    environment_.insert_or_assign("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file");
    environment_.insert_or_assign("GIT_LITERAL_PATHSPECS", "1");
    if (!find_program("git", environment_)) throw Error::failure("pull requests need git, which is not on the PATH");
    environment_ = sources::git_environment(std::move(environment_));
}

std::string Git::run(const Strings& arguments, const Environment& more, const std::string& input) const {
    Command command{{"git", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, more, folder_, input};
    append(command.arguments, arguments);
    command.environment.insert(environment_.begin(), environment_.end());
    Captured result = capture_command(command, max_git_output);
    if (!result.exit.ok() || result.truncated) {
        const Redactor redactor(environment_);
        Error error = Error::failure(redactor.redact("git " + join(arguments, " ") + " " + result.exit.describe()));
        for (const std::string& line : split(trim(result.errors.substr(0, 4096)), '\n'))
            error.context.push_back(report::printable(redactor.redact(line)));
        throw Error(error);
    }
    if (result.output.ends_with('\n')) result.output.pop_back();
    return std::move(result.output);
}

std::optional<std::string> Git::try_run(const Strings& arguments) const {
    std::string output;
    if (catch_error([&] { output = run(arguments); })) return std::nullopt;
    return output;
}

Strings Git::list(const Strings& arguments) const {
    Strings items = split(run(arguments), '\0');
    std::erase(items, "");
    if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
    return items;
}

std::string Git::fetch(const std::string& url, const std::string& ref) const {
    const Strings arguments{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", url, ref};
    if (auto error = catch_error([&] { run(arguments); })) {
        throw std::move(*error).with_suggestion(
            "git gets no token: for a private repository use a credential helper, or --git-url with an ssh address");
    }
    return run({"rev-parse", "--verify", "FETCH_HEAD^{commit}"});
}

Tree Git::tree_of(const std::string& commit) const {
    std::string folder = shared_checkout(environment_, commit, [&](const std::string& draft) {
        const TemporaryDirectory scratch(parent_path(draft));
        make_directories(draft);
        run({"-c", "core.autocrlf=false", "-c", "core.sparseCheckout=false", "--work-tree=" + draft, "read-tree",
             "--reset", "-u", commit},
            {{"GIT_INDEX_FILE", scratch / "index"}});
    });
    return {std::move(folder), list({"ls-tree", "-r", "-z", "--name-only", "--full-tree", commit})};
}

Revision Git::check_out(const report::Change& change) const {
    Tree head = tree_of(change.commit);
    if (change.base.empty()) return {change, head, {}, head.files};
    return {change, std::move(head), tree_of(change.base), changed_files(change)};
}

Strings Git::changed_files(const report::Change& change) const {
    return list({"diff-tree", "-r", "-z", "--name-only", "--no-renames", change.base, change.commit});
}

Revision Git::check_out_part(const report::Change& change, const FileChoice& choose) const {
    const Strings files = choose(list({"ls-tree", "-r", "-z", "--name-only", "--full-tree", change.commit}));
    const std::string names = join(files, std::string(1, '\0'));
    // It has the form of a commit's id, by which the files are known to be a forge's.
    const std::string key = sha256_of_text(change.commit + names);
    std::string folder = shared_checkout(environment_, key, [&](const std::string& draft) {
        const TemporaryDirectory scratch(parent_path(draft));
        const Environment index{{"GIT_INDEX_FILE", scratch / "index"}};
        make_directories(draft);
        run({"read-tree", change.commit}, index);
        run({"-c", "core.autocrlf=false", "--work-tree=" + draft, "checkout-index", "-z", "--stdin"}, index, names);
    });
    return {change, {std::move(folder), files}, {}, change.base.empty() ? files : changed_files(change)};
}

Revision fetch_revision(Forge& forge, std::int64_t number, const std::string& commit, const std::string& git_url,
                        const FileChoice& choose) {
    if (!commit.empty() && !is_commit_id(commit))
        throw Error::input("--from-commit needs a commit's full id, not '" + commit + "'");
    const PullRequest request = number > 0 ? look_up(forge, number) : PullRequest();
    report::Change change{forge.repo(), number, commit.empty() ? request.commit : commit};
    if (!is_commit_id(change.commit))
        throw Error::failure("the forge names no commit for pull request " + std::to_string(number));
    std::string url = git_url.empty() ? request.clone_url : git_url;
    // Without a token GitHub answers 60 questions an hour, and a stack may name more commits than that.
    if (url.empty() && forge.api().options().url == setting::github_api_url->fallback)
        url = "https://github.com/" + forge.repo() + ".git";
    if (url.empty()) url = forge.project().clone_url;
    if (is_directory(url)) url = absolute_path(url);

    const ApiOptions& options = forge.api().options();
    const std::string folder =
        join_path(private_cache(options.environment, "repositories"), sha256_of_text(url).substr(0, 16));
    make_directories(folder + "/git");
    const store::Lock lock = store::Lock::take(folder + "/lock", [&](const std::string& holder) {
        options.say("waiting for " + holder + ", which fetches from " + forge.repo());
    });
    const Git git(folder + "/git", options.environment);
    git.run({"init", "--quiet", "--bare", "--template="});
    obtain(git, url, change.commit, request.ref);
    if (number == 0) {
        change.base = git.try_run({"rev-parse", "--verify", "--quiet", change.commit + "^"}).value_or("");
    } else {
        // What the target branch has gained since the pull request left it is not the pull request's doing.
        const std::string branch = "refs/heads/" + request.base_branch;
        const std::string target = is_commit_id(request.base_commit) ? request.base_commit : git.fetch(url, branch);
        obtain(git, url, target, branch);
        change.base = git.try_run({"merge-base", target, change.commit}).value_or("");
    }
    return choose ? git.check_out_part(change, choose) : git.check_out(change);
}

}  // namespace blocksmith::forge
