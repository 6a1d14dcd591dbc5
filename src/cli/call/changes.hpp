#pragma once

#include "cli/command.hpp"
#include "forge/repository.hpp"

namespace blocksmith::cli {

/// The forge that the settings name. `repo` replaces --repo. With --preview it adds to `previews` instead of sending.
std::unique_ptr<forge::Forge> connect(const Invocation& invocation, const std::string& repo = {},
                                      List* previews = nullptr);

/// Whether --from-pr, --from-commit or --include-easyblocks-from-pr is given.
bool names_changes(const Settings& settings);

/// The pull requests and commits of a call, and the call as it is with and without them.
class Changes {
public:
    /// Fetches what the settings name, and says that its code will run.
    explicit Changes(const Invocation& invocation);
    Changes(Invocation invocation, forge::Revision revision, std::vector<forge::Revision> easyblocks = {});

    /// The same for another --host.
    Changes for_host(const std::string& host) const;
    /// With the settings for each side. The operands are left out.
    Invocation head() const;
    Invocation base() const;

    /// The head's files for the operands or, without any, the recipes that the change touches on this host: those that
    /// it edits, with their patches, and those that an edited easyblock builds or an edited rule treats differently.
    Strings recipes() const;
    /// The head's files for these operands.
    Strings files_for(const Strings& operands) const;
    /// The one under test, if any, and then those that give easyblocks.
    std::vector<forge::Revision> revisions() const;
    /// Nothing for a new recipe.
    std::optional<std::string> in_base(const std::string& recipe) const;
    /// So that plans from the two sides do not differ in where their files are.
    Value with_head_paths(const Value& from_base) const;

private:
    Invocation side(forge::Tree forge::Revision::*tree) const;
    List touched_easyblocks() const;

    Invocation invocation_;
    std::optional<forge::Revision> main_;
    std::vector<forge::Revision> easyblocks_;
};

/// The call with the changes that its settings name, if any.
Invocation with_changes(const Invocation& invocation);
/// For a CommandSpec that takes recipes.
template <ExitStatus (*Run)(const Invocation&)>
ExitStatus run_with_changes(const Invocation& invocation) {
    return Run(with_changes(invocation));
}
/// For when recipes() gives none.
Error nothing_touched();

}  // namespace blocksmith::cli
