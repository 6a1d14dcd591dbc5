#include "build/fetching.hpp"

#include "system/files.hpp"

namespace blocksmith::build {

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

}  // namespace blocksmith::build
