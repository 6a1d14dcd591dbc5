#pragma once

#include "engine/record/adopting.hpp"
#include "resolve/resolver.hpp"
#include "tree/inventory.hpp"

// Gives the installs that EasyBuild built a record: docs/adopting.md.

namespace blocksmith::tree {

enum class AdoptionStatus { adoptable, adopted, skipped, failed };
BLOCKSMITH_ENUM(AdoptionStatus, adoptable, adopted, skipped, failed)

/// What becomes of one module.
struct Adoption {
    std::string module;
    AdoptionStatus status = AdoptionStatus::adoptable;
    std::optional<std::string> why;  ///< it is skipped, has failed, or is adopted again
    std::optional<std::string> path, easyconfig;
    Strings dependencies, builddependencies;
    Strings notes;
    // Only once its files are read.
    std::optional<std::int64_t> files, bytes;
    Strings site_files;
    BLOCKSMITH_FIELDS(module, status, why, path, easyconfig, dependencies, builddependencies, notes, files, bytes,
                      site_files)

    std::optional<engine::RecordDraft> draft;  ///< while it is adoptable
    std::string record_stamp;                  ///< of the record that the draft replaces, if any
};

struct AdoptionOptions {
    const resolve::Resolver& with_rules;     ///< as `plan` has it
    const resolve::Resolver& without_rules;  ///< one that prefers installed modules
    bool again = false;                      ///< also those that are adopted already
};

/// One for each install that the operands name, or for all without any. It reads their easyconfigs, and changes
/// nothing. A module that is not EasyBuild's has failed if it is named in full, and else is skipped.
std::vector<Adoption> plan_adoptions(const Inventory& inventory, const Strings& operands,
                                     const AdoptionOptions& options);

/// Writes the records of the adoptable ones, several at once. `done` is called for each, one at a time.
void carry_out(std::vector<Adoption>& adoptions, int threads, const Redactor& redactor,
               const std::function<void(const Adoption&)>& done);

}  // namespace blocksmith::tree
