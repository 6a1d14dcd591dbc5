#pragma once

#include "forge/repository.hpp"
#include "system/files.hpp"

namespace blocksmith::forge {

/// Empty texts get defaults.
struct DraftOptions {
    Strings files;
    std::string title;
    std::string description;
    std::string message;
    std::string branch;
    std::string base_branch;
    std::string remote;
    std::string git_url;  ///< of the target, in place of the one that the forge gives
};

struct Opened {
    std::string url;
    bool is_new = true;
};

/// A pull request in the making: a commit of changed files, made in the user's checkout without touching its branches,
/// index or files. Each step can be repeated after a failure, and then adds nothing twice.
class Draft {
public:
    /// Throws an input error outside a checkout, or if nothing has changed.
    Draft(Forge& forge, DraftOptions options);

    const Revision& revision() const { return revision_; }
    void push();
    /// Unless the branch has an open pull request already.
    Opened open();

private:
    Strings files_to_take(const std::string& base) const;
    std::string tree_with(const Strings& files, const std::string& parent) const;

    Forge& forge_;
    DraftOptions options_;
    std::string top_;
    Git git_;
    TemporaryDirectory scratch_;
    Revision revision_;
};

/// "site/recipes" for git@host:site/recipes.git or https://host/site/recipes; empty for a local path.
std::string repo_in_url(const std::string& url);

}  // namespace blocksmith::forge
