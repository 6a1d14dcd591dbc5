#pragma once

#include "needs/compilations.hpp"

#include <blocksmith/host.hpp>

// Which of its instructions a file cannot do without.

namespace blocksmith::needs {

struct FileNeed {
    const Binary* binary = nullptr;
    Features needed;
    Compilations compilations;  ///< its own, if they are known
    /// A build for one kind of processor, beside others from which the loader or a launcher chooses.
    bool is_variant = false;
    /// A library that another file of the install may load only after a check.
    bool may_be_guarded = false;
    std::string flags;  ///< as in CodeGroup
};

/// For each binary of an install that has code for its processor, by the files alone.
std::vector<FileNeed> needs_of_files(const std::vector<Binary>& binaries);
/// Adds what the flags of the build tell about files that check the processor, or whose code we cannot decode.
void add_compilations(std::vector<FileNeed>& files, const Compilations& compilations, const FlagMeaning& meaning);
/// The same from the install's record.
void add_recorded(std::vector<FileNeed>& files, const Needs& recorded);
/// Fills in arch, processor, features, dispatched and code.
void describe_processor(const std::vector<FileNeed>& files, Needs& needs);

/// Those of the features that this processor lacks.
Strings lacking_in(const host::Cpu& cpu, const Strings& features);

}  // namespace blocksmith::needs
