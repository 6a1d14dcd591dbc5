#include "engine/job/installed.hpp"

#include "engine/job/layout.hpp"
#include "engine/job/read_options.hpp"
#include "store/adoption.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

Installed from_record(const store::Record& record, const recipe::Templates& templates) {
    Installed installed{record.recipe.parameters};
    const std::vector<recipe::Child> described = recipe::extensions_of(installed.parameters, templates);
    for (const store::Record::Part& listed : record.extensions) {
        const auto found = std::ranges::find_if(described, [&](const recipe::Child& each) {
            return listed.name == each.name && listed.version == each.version;
        });
        installed.extensions.push_back(found != described.end() ? *found : recipe::Child{listed.name, listed.version});
    }
    std::ranges::copy_if(record.sources, std::back_inserter(installed.sources), &store::RecordedSource::is_source);
    return installed;
}

}  // namespace

std::optional<Installed> read_installed(const Job& job, const std::string& folder) {
    store::Place place = layout_of(job).place;
    if (!folder.empty()) place.install_dir = folder;
    std::optional<Installed> installed;
    // A rebuild is the cure for a damaged record.
    catch_error([&] {
        if (const auto record = store::read_record(place); record && store::knows_recipe(place, *record)) {
            installed = from_record(*record, job.package.templates);
        } else if (const Strings kept = glob_paths(place.install_dir, "easybuild/*.eb"); !kept.empty()) {
            const Dict parameters = recipe::read_recipe(kept.front(), read_options_of(job)).parameters;
            installed = {parameters, recipe::extensions_of(parameters, job.package.templates), {}};
        }
    });
    return installed;
}

}  // namespace blocksmith::engine
