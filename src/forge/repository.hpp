#pragma once

#include "forge/forge.hpp"
#include "report/report.hpp"

namespace blocksmith::forge {

/// The files of one commit, in a folder.
struct Tree {
    std::string folder;
    Strings files;  ///< sorted, and relative to it
    BLOCKSMITH_FIELDS(required(folder), files)
};

/// A commit beside the one that it is based on.
struct Revision {
    report::Change change;
    Tree head;
    Tree base;        ///< without files for a first commit
    Strings changed;  ///< sorted; added and removed files too
};

/// Picks from a commit's files those that are worth a checkout. Both lists are sorted.
using FileChoice = std::function<Strings(const Strings& files)>;

/// Runs git. Git gets no token of ours, so a private repository needs the user's own git credentials.
class Git {
public:
    /// Commands run in `folder`, a bare repository or a checkout.
    Git(std::string folder, Environment environment);

    /// Its output without the last line break. Throws Error with what git said.
    std::string run(const Strings& arguments, const Environment& more = {}, const std::string& input = {}) const;
    /// Nothing if it fails.
    std::optional<std::string> try_run(const Strings& arguments) const;
    /// For output that -z separates.
    Strings list(const Strings& arguments) const;

    /// Fetches a ref or a commit, and returns the commit.
    std::string fetch(const std::string& url, const std::string& ref) const;
    /// Both trees. They stay until this process ends.
    Revision check_out(const report::Change& change) const;
    /// Only the chosen files of the head, and no base.
    Revision check_out_part(const report::Change& change, const FileChoice& choose) const;

private:
    Tree tree_of(const std::string& commit) const;
    Strings changed_files(const report::Change& change) const;

    std::string folder_;
    Environment environment_;
};

/// Fetches a pull request, or `commit` of it, or with `number` 0 that commit alone, into the user's cache.
/// `git_url` replaces the address that the forge gives. With `choose`, it is checked out in part.
Revision fetch_revision(Forge& forge, std::int64_t number, const std::string& commit, const std::string& git_url,
                        const FileChoice& choose = {});

/// A folder under $TMPDIR with the files of `commit`, which stays until this process ends. The user's processes on one
/// host share it, and the last removes it. Its path is the same each time, so that a build can be resumed.
/// `fill` creates it, if no other process has.
std::string shared_checkout(const Environment& environment, const std::string& commit,
                            const std::function<void(const std::string& folder)>& fill);

}  // namespace blocksmith::forge
