#pragma once

#include "bridge/site.hpp"

#include <mutex>

// A site's toolchains and naming schemes in Python: docs/details/toolchains.md and docs/details/modules.md.

namespace blocksmith::bridge {

struct LoadedClasses;

/// Keeps one Python for each set of files. It is safe from several threads.
class SiteClasses {
public:
    /// Sets the options' toolchains and scheme. Python is started only if the settings need it. Throws an input error.
    void add_to(resolve::Options& options, const Settings& settings, const Installation& installation,
                const Environment& environment, const std::function<host::Host()>& host);

private:
    std::map<std::vector<Strings>, std::shared_ptr<LoadedClasses>> loaded_;
    std::mutex mutex_;
};

/// Those of --include-toolchains alone. `directories` hold the ones in TOML.
std::vector<toolchain::PythonToolchain> python_toolchains(const Strings& directories, const Settings& settings,
                                                          const Installation& installation,
                                                          const Environment& environment,
                                                          const std::function<host::Host()>& host);

/// The answer to Ask::toolchain_catalog.
Value toolchain_catalog(const Strings& directories, const toolchain::Definitions& definitions);

}  // namespace blocksmith::bridge
