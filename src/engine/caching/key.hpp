#pragma once

#include "cache/lookup.hpp"
#include "engine/caching/outlook.hpp"
#include "engine/steps/builder.hpp"
#include "system/secrets.hpp"

namespace blocksmith::engine {

/// All that decides what a build of the package installs, taken before that build: docs/build-cache.md.
/// It is the same for any prefix.
class BuildKey {
public:
    /// Whatever stands in the way of a key is kept as why_unknown().
    BuildKey(const Job& job, const Resources& resources, const StepSelection& selection,
             const CacheOutlooks& planned = {});

    /// Adds the sources and patches. One that no SHA-256 describes is read; if it is missing, `notify` is told of its
    /// download, and without `notify` the key stays unknown.
    std::optional<cache::Wanted> wanted(const Notify& notify);
    /// For the record. The sources and patches are those that the build has used.
    store::Record::Caching of_build(const Builder& builder, const Redactor& redactor) const;

    const std::string& why_unknown() const { return why_unknown_.empty() ? why_not_wanted_ : why_unknown_; }
    bool is_prebuilt() const { return is_prebuilt_; }
    bool is_alias() const { return is_alias_; }

private:
    void gather(const CacheOutlooks& planned);

    const Job& job_;
    const Resources& resources_;
    cache::Facts facts_;
    std::vector<action::Fetch> files_;
    Strings features_;
    std::string why_unknown_;
    std::string why_not_wanted_;  ///< a build will know its files all the same
    bool is_prebuilt_ = false;
    bool is_alias_ = false;
};

}  // namespace blocksmith::engine
