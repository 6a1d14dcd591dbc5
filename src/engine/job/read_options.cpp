#include "engine/job/read_options.hpp"

#include "bridge/easyconfig_reader.hpp"
#include "bridge/site.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

template <class T>
const T& known_only_to_the_plan() {
    throw Error::input("an easyconfig that is read again for EasyBuild can ask only about the host and the settings");
}

}  // namespace

recipe::ReadOptions read_options_of(const Job& job) {
    recipe::ReadOptions options = recipe::local_read_options(job.host.cpu.arch);
    if (std::ranges::count(job.package.recipe.findings, "read-by-python", &Finding::id) == 0) return options;
    options.runs_forge_files = true;
    options.python = [&job](std::string_view text, const std::string& file, const recipe::ReadOptions& read) {
        const Installation installation = Installation::of_this_program();
        const bridge::Site site{job.settings, installation, [&]() -> const host::Host& { return job.host; },
                                known_only_to_the_plan<plugins::Catalog>, known_only_to_the_plan<resolve::Resolver>};
        return bridge::read_with_python(text, file, read, true, installation,
                                        [&](const bridge::Query& query) { return bridge::answer(site, query); });
    };
    return options;
}

}  // namespace blocksmith::engine
