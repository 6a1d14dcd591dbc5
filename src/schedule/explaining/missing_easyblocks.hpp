#pragma once

#include "plan/plan.hpp"
#include "plugins/catalog.hpp"
#include "schedule/workers/worker_client.hpp"

namespace blocksmith::schedule {

/// The easyblocks that a plan needs and no plugin provides, to be told in one message.
class MissingEasyblocks {
public:
    void add(const std::string& module, const std::vector<engine::MissingEasyblock>& lacks);
    /// How many packages, components and extensions lack one.
    std::size_t size() const { return size_; }
    /// Lists them all, with what needs each and the way out.
    Error error() const;

private:
    std::map<std::string, Strings> users_;
    std::size_t size_ = 0;
};

/// A finding if the packages that the plan would build lack easyblocks. It plans no package, so it is quick, and does
/// not see components and extensions.
Findings find_lacking(const plan::Plan& plan, const Settings& settings,
                      const std::function<plugins::Catalog()>& load_catalog);

}  // namespace blocksmith::schedule
