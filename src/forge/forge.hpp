#pragma once

#include "forge/api.hpp"
#include "settings/settings.hpp"

#include <memory>

// GitHub's words serve for both forges: a merge request is a pull request, and a note a comment.

namespace blocksmith::forge {

struct Project {
    std::string clone_url;
    std::string default_branch;
};

struct PullRequest {
    std::string commit;
    std::string ref;  ///< that leads to `commit`
    std::string base_commit;
    std::string base_branch;
    std::string clone_url;
};

struct Comment {
    std::string id;
    std::string author;
    bool by_bot = false;
    std::string body;
    std::string url;
};

/// A gist or a snippet.
struct Attachment {
    std::string id;
    std::string title;
    std::string url;
};

/// Texts by name.
using AttachedFiles = std::vector<std::pair<std::string, std::string>>;

struct Proposal {
    std::string title;
    std::string description;
    std::string fork;  ///< the repository that holds `branch`
    std::string branch;
    std::string base_branch;
};

/// One repository on GitHub or GitLab.
class Forge {
public:
    Forge(Api api, std::string repo) : api_(std::move(api)), repo_(std::move(repo)) {}
    virtual ~Forge() = default;

    Api& api() { return api_; }
    const std::string& repo() const { return repo_; }
    virtual std::size_t max_comment_bytes() const = 0;

    /// The token's account.
    virtual std::string user() = 0;
    virtual Project project() = 0;
    virtual PullRequest pull_request(std::int64_t number) = 0;
    /// Oldest first.
    virtual std::vector<Comment> comments(std::int64_t number) = 0;
    /// A new one if `id` is empty. Returns its URL.
    virtual std::string put_comment(std::int64_t number, const std::string& id, const std::string& body) = 0;

    /// The newest few hundred of that account.
    virtual std::vector<Attachment> attachments(const std::string& user) = 0;
    /// A new one if `id` is empty.
    virtual Attachment put_attachment(const std::string& id, const std::string& title, const AttachedFiles& files) = 0;
    virtual std::string read_attachment(const std::string& id, const std::string& file) = 0;

    /// The URL of the open pull request from that branch, or nothing.
    virtual std::string find_proposal(const Proposal& proposal) = 0;
    virtual std::string propose(const Proposal& proposal) = 0;

protected:
    Api api_;
    std::string repo_;
};

std::unique_ptr<Forge> github(ApiOptions options, const std::string& repo);
std::unique_ptr<Forge> gitlab(ApiOptions options, const std::string& repo);

/// GITHUB_TOKEN or GITLAB_TOKEN, by the settings.
const char* token_variable(const Settings& settings);
/// The forge that the settings name; it fills in the `url` and `token` of `options`. Nothing is sent yet.
std::unique_ptr<Forge> connect(const Settings& settings, const std::string& repo, const Environment& tokens,
                               ApiOptions options);

/// Takes the forges' tokens, and any variable that repeats one, out of this process's environment, and out of the
/// block that /proc shows. If there was one, other processes may no longer read our memory. Call it first in main().
Environment take_tokens();

}  // namespace blocksmith::forge
