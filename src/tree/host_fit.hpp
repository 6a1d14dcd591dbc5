#pragma once

#include "host/runtime.hpp"
#include "needs/needs.hpp"
#include "settings/settings.hpp"
#include "system/environment.hpp"

#include <blocksmith/host.hpp>

#include <map>
#include <set>

// Can an install run on a node that is only described? Nothing of the install is run.

namespace blocksmith::tree {

struct Fit {
    needs::Needs needs;  ///< its own, without those of other installs
    Strings obstacles;
    Strings doubts;  ///< what the files or the profile do not tell
};

class HostFit {
public:
    HostFit(const Settings& settings, host::Host node, host::Runtime runtime)
        : settings_(settings), node_(std::move(node)), runtime_(std::move(runtime)) {}

    const host::Host& node() const { return node_; }
    /// `environment` has its module loaded. The modules that it loads and the libraries that it links count too.
    Fit judge(const std::string& install_dir, const Environment& environment);

private:
    const needs::Needs& code_of(const std::string& install_dir);
    void check_dependencies(const std::string& install_dir, const Environment& environment,
                            const std::set<std::string>& linked, Fit& fit);
    void check_system(const needs::Needs& needs, Fit& fit) const;

    const Settings& settings_;
    host::Host node_;
    host::Runtime runtime_;
    std::map<std::string, needs::Needs> known_;  ///< of dependencies, which many installs share
};

}  // namespace blocksmith::tree
