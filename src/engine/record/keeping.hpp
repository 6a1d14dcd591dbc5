#pragma once

#include "engine/record/lineage.hpp"
#include "engine/steps/builder.hpp"
#include "system/secrets.hpp"

namespace blocksmith::engine {

/// What a record needs from before the build, which may outlast a checkout of the recipes and hides the old install.
struct BeforeBuild {
    std::string recipe_text;
    Strings modulefiles;  ///< those of the old install that are still there
    Dict plugin_digests;
    std::string hooks_file_digest;
    std::string hook_digest;                        ///< as the plan has it, since later plans are compared with it
    std::optional<store::Record::Caching> caching;  ///< only once the build has succeeded
    Ancestry ancestry;
};

BeforeBuild look_before_build(const Job& job, const store::Place& place, const Environment& environment);

/// Fills the record folder of a finished build: its record, manifest, sanity check, log, recipe and patches.
void keep_record(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor, double seconds);
/// After only the module was written. An install that has no record gets none, since nothing is known of its build.
void update_record(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor);
/// For an install that a cache gave with the record `built`, and that `builder` has checked.
void keep_restored_record(store::Record built, const Builder& builder, const BeforeBuild& before_build,
                          const Redactor& redactor);
/// After hooks have acted on the published install: its decisions and manifest.
void refresh_record(const Builder& builder, const Redactor& redactor);
/// As update_record(), for a prefix that a failed build left with its record. Its files may have been mended since.
void complete_record(const Builder& builder, const BeforeBuild& before_build, const Redactor& redactor);

}  // namespace blocksmith::engine
