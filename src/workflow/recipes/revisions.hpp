#pragma once

#include "forge/repository.hpp"
#include "plugins/catalog.hpp"
#include "workflow/invocation.hpp"

#include <span>

namespace blocksmith::workflow {

/// The forge that the settings name. `repo` replaces --repo.
std::unique_ptr<forge::Forge> connect(const Invocation& invocation, const std::string& repo = {});

/// What --from-pr and --from-commit name, in --repo or else in EasyBuild's repository of easyconfigs.
std::vector<forge::Revision> fetch_changes(const Invocation& invocation, const forge::FileChoice& choose = {});

void warn_of_foreign_code(const Invocation& invocation);

/// The pull requests and commits that an invocation names, and the invocation as it is with and without them.
class Revisions {
public:
    /// Fetches what the settings name, and says that its code will run.
    explicit Revisions(const Invocation& invocation);
    /// `fetched` is as all() gives it.
    Revisions(Invocation invocation, std::vector<forge::Revision> fetched)
        : invocation_(std::move(invocation)), all_(std::move(fetched)) {}

    /// The same for another --host.
    Revisions for_host(const std::string& host) const;
    /// With the settings for each side. The operands are left out.
    Invocation head() const { return side(&forge::Revision::head); }
    Invocation base() const { return side(&forge::Revision::base); }

    /// The head's files for the operands or, without any, the recipes that the change touches on this host: those that
    /// it edits, with their patches, and those that an edited easyblock builds or an edited rule treats differently.
    Strings recipes() const;
    /// The head's files for these operands.
    Strings files_for(const Strings& operands) const;
    /// The recipes that the changes add or edit, and the edited files beside those.
    Strings edited_files() const;
    /// Those under test, if any, and then those that give easyblocks.
    const std::vector<forge::Revision>& all() const { return all_; }
    /// Nothing for a new recipe.
    std::optional<std::string> in_base(const std::string& recipe) const;
    /// So that plans from the two sides do not differ in where their files are.
    template <class T>
    T with_head_paths(const T& from_base) const {
        Value value = encode(from_base);
        move_to_head(value);
        return decode<T>(value);
    }

private:
    std::span<const forge::Revision> under_test() const { return {all_.data(), tested_count_}; }
    Invocation side(forge::Tree forge::Revision::*tree) const;
    std::vector<plugins::Block> touched_easyblocks() const;
    void move_to_head(Value& value) const;

    Invocation invocation_;
    std::vector<forge::Revision> all_;
    std::size_t tested_count_ = 1;  ///< so many of the first are under test
};

/// For when recipes() gives none.
Error nothing_touched();

/// With edited copies of its recipes in place of its --try-* settings, if it has any.
Invocation with_tries(const Invocation& invocation);
/// With the files of the pull requests and commits that its settings name, and then with_tries. Without operands, a
/// pull request brings the recipes that it touches.
Invocation with_revisions_and_tries(const Invocation& invocation);

}  // namespace blocksmith::workflow
