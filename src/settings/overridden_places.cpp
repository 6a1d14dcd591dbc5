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

std::string described(const Settings& settings, const std::string& name) {
    return name + " " + settings.text(name) + " (from the " + settings.origin(name) + ")";
}

}  // namespace

Findings check_overridden_places(const Settings& settings, const std::string& home) {
    Findings findings;
    for (const char* narrowest : {"installpath-software", "installpath-modules"}) {
        Strings given{narrowest, "installpath", "prefix"};
        std::erase_if(given, [&](const std::string& name) { return !settings.flag(name); });
        const std::string& winner = given.front();
        const auto loser = std::find_if(given.begin(), given.end(), [&](const std::string& name) {
            return layer_of(settings.origin(name), home) > layer_of(settings.origin(winner), home) &&
                   !is_within(real_path(settings.text(winner)), real_path(settings.text(name)));
        });
        if (loser == given.end()) continue;
        const std::string message = described(settings, winner) + " overrides " + described(settings, *loser) +
                                    "; give --" + winner + " too, or unset it";
        Finding finding = with_waivers({Severity::error, "overridden-prefix", message, {}}, settings.list("waive"));
        if (findings.empty() || findings.back().message != finding.message) findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace blocksmith
