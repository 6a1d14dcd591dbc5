#include "schedule/installing/build_times.hpp"

#include "store/record.hpp"
#include "system/cache.hpp"

#include <blocksmith/json.hpp>

#include <algorithm>

namespace blocksmith::schedule {
namespace {

constexpr int times_format = 1;
constexpr double least_seconds_worth_noting = 2;

struct TimesFile {
    int format = 0;
    std::map<std::string, double> seconds;  ///< by module
    BLOCKSMITH_FIELDS(format, seconds)
};

std::string times_file(const WorkerSetup& worker_setup) {
    return private_cache(worker_setup.environment, "builds") + "/seconds.json";
}

std::map<std::string, double> read_times(const WorkerSetup& worker_setup) {
    TimesFile file;
    catch_error([&] { file = decode<TimesFile>(parse_json(read_file(times_file(worker_setup)))); });
    return file.format == times_format ? file.seconds : std::map<std::string, double>();
}

double recorded_seconds(const Settings& settings, const std::string& install_subdir) {
    double seconds = 0;
    catch_error([&] {
        if (const auto record = store::read_summary(store::place_of(settings, install_subdir, install_subdir)))
            seconds = record->seconds;
    });
    return seconds;
}

}  // namespace

BuildTimes::BuildTimes(const WorkerSetup& worker_setup)
    : worker_setup_(worker_setup), known_(read_times(worker_setup)) {}

double BuildTimes::estimate(const resolve::Package& package) const {
    if (const auto same = known_.find(package.module); same != known_.end()) return same->second;
    const Settings& settings = worker_setup_.settings;
    if (const double seconds = recorded_seconds(settings, package.install_subdir); seconds > 0) return seconds;

    // Of the others, the last by name is most likely the newest. "0" follows "/".
    const std::string family = parent_path(package.module);
    if (auto after = known_.lower_bound(family + "0");
        after != known_.begin() && (--after)->first.starts_with(family + "/"))
        return after->second;
    const std::string folder = parent_path(package.install_subdir);
    Strings versions;
    catch_error([&] { versions = list_directory(join_path(settings.software_path(), folder)); });
    std::ranges::reverse(versions);
    for (const std::string& version : versions) {
        if (const double seconds = recorded_seconds(settings, join_path(folder, version)); seconds > 0) return seconds;
    }
    return 0;
}

void BuildTimes::note(const std::string& module, double seconds) {
    if (seconds >= least_seconds_worth_noting) noted_[module] = seconds;
}

void BuildTimes::save() const {
    if (noted_.empty()) return;
    TimesFile file{times_format, noted_};
    file.seconds.merge(read_times(worker_setup_));  // another run may have added some
    catch_error([&] { write_file_atomically(times_file(worker_setup_), to_json(encode(file))); });
}

std::vector<Budget::Rank> rank_chains(const plan::Plan& plan, const std::vector<double>& estimates) {
    std::vector<double> known = estimates;
    std::erase_if(known, [](double seconds) { return seconds <= 0; });
    std::ranges::sort(known);
    const double usual = known.empty() ? 1 : known[known.size() / 2];

    std::vector<Budget::Rank> ranks(plan.nodes.size());
    for (std::size_t index = ranks.size(); index-- > 0;) {
        const plan::Node& node = plan.nodes[index];
        const double own = estimates[index] > 0 ? estimates[index] : usual;
        ranks[index].from_start = ranks[index].from_end + (node.build ? own : 0);
        for (const std::size_t needed : node.needs)
            ranks[needed].from_end = std::max(ranks[needed].from_end, ranks[index].from_start);
    }
    return ranks;
}

}  // namespace blocksmith::schedule
