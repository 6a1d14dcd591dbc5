#include "engine/actions/fetching.hpp"

#include "system/files.hpp"

#include <fmt/core.h>

namespace blocksmith::engine {

sources::Source source_of(const Value& action) {
    return {action["name"].as_text(),
            action["download_filename"].text_or(),
            action["urls"].texts(),
            action["git_config"],
            action["checksum"],
            action["instructions"].text_or(),
            action["alt_location"].text_or(),
            action["extension"].truthy()};
}

sources::Places places_of(const Job& job) {
    return {job.package.name, parent_path(absolute_path(job.package.recipe.file)), job.recipe_paths,
            job.settings.source_paths(), job.settings.list("source-mirrors")};
}

sources::Obtained obtain_file(const Job& job, const Value& action, const Environment& environment,
                              const Notify& notify) {
    const Settings& settings = job.settings;
    sources::ObtainOptions options{
        {environment, sources::parse_http_headers(settings.list("http-header-fields-urlpat"))},
        settings.flag("ignore-checksums"),
        settings.flag("force-download"),
        contains(settings.list("waive"), "unknown-source-origin")};
    options.download.progress = [&](const sources::Progress& progress) {
        const std::string total =
            progress.total > 0 ? fmt::format(" of {:.1f}", static_cast<double>(progress.total) / 1e6) : "";
        notify(event::Progress{fmt::format("{}: {:.1f}{} MB", base_name(action["name"].as_text()),
                                           static_cast<double>(progress.received) / 1e6, total)});
    };
    return sources::obtain(source_of(action), places_of(job), options);
}

}  // namespace blocksmith::engine
