#pragma once

#include "system/environment.hpp"
#include "system/files.hpp"

namespace blocksmith::testing {

/// Makes `folder` a workspace that Debian's Bazel builds without the network, wherever it is copied: writes WORKSPACE,
/// .bazelrc, .bazelignore and stand-ins for the repositories that Bazel would download.
void write_offline_bazel_workspace(const std::string& folder);

/// Our environment with the JAVA_HOME that Bazel needs.
Environment bazel_environment();

/// Such a workspace with an output root of its own. Its server is shut down at the end.
class BazelWorkspace {
public:
    BazelWorkspace();
    ~BazelWorkspace();

    std::string path() const { return folder_ / "workspace"; }
    /// Shell text: "bazel" and its startup options.
    std::string bazel() const;

private:
    Strings startup() const;

    TemporaryDirectory folder_;
};

}  // namespace blocksmith::testing
