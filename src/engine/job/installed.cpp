#include "engine/job/installed.hpp"

#include "engine/job/layout.hpp"
#include "store/record.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

Installed from_record(const Value& record, const recipe::Templates& templates) {
    Installed installed{record["recipe"]["parameters"].entries()};
    const std::vector<recipe::Child> described = recipe::extensions_of(installed.parameters, templates);
    for (const Value& listed : record["extensions"].items()) {
        const auto found = std::find_if(described.begin(), described.end(), [&](const recipe::Child& each) {
            return listed["name"] == each.name && listed["version"] == each.version;
        });
        installed.extensions.push_back(found != described.end()
                                           ? *found
                                           : recipe::Child{listed["name"].text_or(), listed["version"].text_or(), {}});
    }
    for (const Value& file : record["sources"].items()) {
        if (file["role"] == "source")
            installed.sources.push_back({file["name"].text_or(), file["sha256"].text_or(), file["git_config"]});
    }
    return installed;
}

}  // namespace

std::optional<Installed> read_installed(const Job& job) {
    return read_installed(job, layout_of(job).place.install_dir);
}

std::optional<Installed> read_installed(const Job& job, const std::string& folder) {
    store::Place place = layout_of(job).place;
    place.install_dir = folder;
    std::optional<Installed> installed;
    // A rebuild is the cure for a damaged record.
    catch_error([&] {
        if (const std::optional<Value> record = store::read_record(place)) {
            installed = from_record(*record, job.package.templates);
        } else if (const Strings kept = glob_paths(place.install_dir, "easybuild/*.eb"); !kept.empty()) {
            const Dict parameters =
                recipe::read_recipe(kept.front(), recipe::local_read_options(job.host.cpu.arch)).parameters;
            installed = {parameters, recipe::extensions_of(parameters, job.package.templates), {}};
        }
    });
    return installed;
}

}  // namespace blocksmith::engine
