#pragma once

#include "schedule/workers/worker_client.hpp"

namespace blocksmith::schedule {

/// Every easyblock, with at least what plugins/outline.hpp says. It starts a worker only for the site's plugins.
plugins::Catalog easyblock_outlines(const WorkerSetup& worker_setup, const Listener& listen);

/// Answers rules::Context::easyblocks. It reads the outlines at the first question.
class EasyblockNames {
public:
    EasyblockNames(WorkerSetup worker_setup, Listener listen)
        : worker_setup_(std::move(worker_setup)), listen_(std::move(listen)) {}

    Strings operator()(const std::string& easyblock, const std::string& software, const std::string& version);

private:
    /// For a package that only EasyBuild can build.
    Strings in_easybuild(const std::string& easyblock, const std::string& software) const;

    WorkerSetup worker_setup_;
    Listener listen_;
    std::optional<plugins::Catalog> catalog_;
    std::optional<Error> failure_;  ///< kept, so that a broken plugin is not compiled again for each recipe
};

}  // namespace blocksmith::schedule
