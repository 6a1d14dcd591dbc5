#include "settings/overridden_places.hpp"

#include "system/files.hpp"

#include <algorithm>

namespace blocksmith {
namespace {

enum class Layer { none, site_file, user_file, variable, command_line };

Layer layer_of(const std::string& origin, const std::string& home) {
    if (origin == "command line") return Layer::command_line;
    if (origin.starts_with("variable ")) return Layer::variable;
    if (!origin.starts_with("file ")) return Layer::none;
    return home.size() > 1 && origin.starts_with("file " + home + "/") ? Layer::user_file : Layer::site_file;
}

using Place = Setting<SettingSpec::Kind::path>;

std::string described(const Settings& settings, Place place) {
    return place->name + " " + settings[place] + " (from the " + settings.origin(place) + ")";
}

}  // namespace

Findings check_overridden_places(const Settings& settings, const std::string& home) {
    Findings findings;
    for (const Place narrowest : {setting::installpath_software, setting::installpath_modules}) {
        std::vector<Place> given{narrowest, setting::installpath, setting::prefix};
        std::erase_if(given, [&](Place place) { return !settings.has(place); });
        const Place winner = given.front();
        const auto loser = std::find_if(given.begin(), given.end(), [&](Place place) {
            return layer_of(settings.origin(place), home) > layer_of(settings.origin(winner), home) &&
                   !is_within(real_path(settings[winner]), real_path(settings[place]));
        });
        if (loser == given.end()) continue;
        const std::string message = described(settings, winner) + " overrides " + described(settings, *loser) +
                                    "; give --" + winner->name + " too, or unset it";
        Finding finding = with_waivers({Severity::error, "overridden-prefix", message, {}}, settings[setting::waive]);
        if (findings.empty() || findings.back().message != finding.message) findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace blocksmith
