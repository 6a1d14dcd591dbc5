#include "engine/install/sources.hpp"

#include "engine/actions/fetching.hpp"
#include "engine/install/fetch_only.hpp"
#include "system/files.hpp"
#include "system/signals.hpp"

#include <blocksmith/json.hpp>

#include <filesystem>

namespace blocksmith::engine {
namespace {

std::vector<action::Fetch> unverified_sources(const Job& job, const Resources& resources) {
    std::vector<action::Fetch> fetches;
    const auto failure =
        catch_unless_interrupted([&] { fetches = fetches_in(fetch_steps(job, resources, [](const Event&) {})); });
    if (failure && contains(to_json(job.package.recipe.parameters), R"("git_config")") &&
        !contains(job.settings[setting::waive], "unknown-source-origin")) {
        throw Error::failure("cannot tell which archives from git EasyBuild would take: " + failure->message +
                             " [unknown-source-origin]");
    }
    std::erase_if(
        fetches, [](const action::Fetch& each) { return each.role != action::Role::source || each.checksum.truthy(); });
    return fetches;
}

// Not a symbolic link, which `cp -a` would install.
void copy_source(const std::string& from, const std::string& to) {
    make_directories(parent_path(to));
    std::error_code failure;
    std::filesystem::copy_file(from, to, std::filesystem::copy_options::skip_existing, failure);
    if (failure) throw Error::from_errno("copy " + from + " to " + to, failure.value());
}

}  // namespace

bool provide_sources(const Job& job, const Resources& resources, const Notify& notify, const std::string& folder) {
    if (job.settings[setting::force_download]) return false;
    bool has_any = false;
    for (const action::Fetch& fetch : unverified_sources(job, resources)) {
        const sources::Source source = source_of(fetch);
        std::string path;
        const auto failure =
            catch_unless_interrupted([&] { path = obtain_file(job, fetch, resources.environment(), notify).path; });
        const std::optional<std::string> stored = sources::locate(source, places_of(job));
        // Without a stored file it takes no wrong one, and its easyblock may know where to get the right one.
        if (!stored || stored == path) continue;
        if (failure) throw Error(*failure);
        if (contains(source.filename, "://"))
            throw Error::failure("EasyBuild would take " + *stored + ", which came from another URL")
                .with_suggestion("move that file away");
        copy_source(path, join_path(folder, source.filename));
        has_any = true;
    }
    return has_any;
}

}  // namespace blocksmith::engine
