#pragma once

#include "engine/caching/key.hpp"
#include "engine/record/keeping.hpp"
#include "report/build_result.hpp"

namespace blocksmith::engine {

/// What one install does with the build caches. The caller holds the locks of the install and of its build.
class CacheUse {
public:
    CacheUse(const Job& job, const Resources& resources, const Notify& notify, const StepSelection& selection);

    /// Installs the package from a cache, and fills in `result`. If it returns false, the tree is as it was.
    bool restore(const Environment& user, const BeforeBuild& before_build, report::BuildResult& result);
    const BuildKey& key() const { return key_; }
    /// If the settings ask for it. The install is in place by then, so a failure is only a warning.
    void push() const;

private:
    struct Restoring;

    void install_entry(const cache::Found& found, Restoring& restoring) const;
    void warn(const char* id, const std::string& message) const;

    const Job& job_;
    const Resources& resources_;
    const Notify& notify_;
    const StepSelection& selection_;
    const Layout layout_;
    BuildKey key_;
};

/// The same without changing or downloading anything but entries.
CacheOutlook cache_outlook(const Job& given, const Resources& resources, const Notify& notify,
                           const CacheOutlooks& planned);

}  // namespace blocksmith::engine
