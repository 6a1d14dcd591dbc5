#include "engine/actions/fetching.hpp"

#include "system/files.hpp"

#include <fmt/core.h>

namespace blocksmith::engine {

sources::Source source_of(const action::Fetch& fetch) {
    return {fetch.name,     fetch.download_filename,         fetch.urls,         fetch.git_config,
            fetch.checksum, fetch.instructions.value_or(""), fetch.alt_location, fetch.extension};
}

sources::Places places_of(const Job& job) {
    return {job.package.name, parent_path(absolute_path(job.package.recipe.file)), job.recipe_paths,
            job.settings.source_paths(), job.settings[setting::source_mirrors]};
}

sources::Obtained obtain_file(const Job& job, const action::Fetch& fetch, const Environment& environment,
                              const Notify& notify) {
    const Settings& settings = job.settings;
    sources::ObtainOptions options{
        {environment, sources::parse_http_headers(settings[setting::http_header_fields_urlpat])},
        settings[setting::ignore_checksums],
        settings[setting::force_download],
        contains(settings[setting::waive], "unknown-source-origin")};
    options.download.progress = [&](const sources::Progress& progress) {
        const std::string total =
            progress.total > 0 ? fmt::format(" of {:.1f}", static_cast<double>(progress.total) / 1e6) : "";
        notify(event::Progress{fmt::format("{}: {:.1f}{} MB", base_name(fetch.name),
                                           static_cast<double>(progress.received) / 1e6, total)});
    };
    return sources::obtain(source_of(fetch), places_of(job), options);
}

}  // namespace blocksmith::engine
