#pragma once

#include "cli/parsing/command.hpp"
#include "tree/unused.hpp"

// How list, deprecate and uninstall choose their modules.

namespace blocksmith::cli {

/// `own`, and then the options that choose.
std::vector<OptionSpec> with_selection_options(std::vector<OptionSpec> own);

struct Selection {
    /// Those that the operands, --generation and --unused all admit.
    std::vector<const tree::Install*> installs;
    bool is_by_option = false;
    std::optional<tree::Unused> unused;
    std::optional<tree::Usage> usage;
    Strings notes;
};

/// A command that changes modules refuses an operand that is ambiguous, a log with gaps, and the whole prefix.
enum class Purpose { show, change };

/// It also tells the user the notes, and the gaps of a usage log.
Selection select_modules(const tree::Inventory& inventory, const Invocation& invocation, const Options& options,
                         Purpose purpose);

}  // namespace blocksmith::cli
