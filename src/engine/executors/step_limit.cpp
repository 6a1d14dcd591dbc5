#include "engine/executors/step_limit.hpp"

#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::engine {
namespace {

double seconds_in(const std::string& text) {
    static const Pattern duration(R"(\A(?:(\d{1,6})d)?(?:(\d{1,6})h)?(?:(\d{1,6})m)?(?:(\d{1,6})s)?\z)");
    const auto match = duration.search(text);
    const auto part = [&](std::size_t group) { return parse_integer((*match)[group]).value_or(0); };
    return match ? static_cast<double>(((part(1) * 24 + part(2)) * 60 + part(3)) * 60 + part(4)) : 0;
}

double limit_in(const std::string& text, const std::string& subject) {
    const double seconds = seconds_in(text);
    if (seconds > 0 || text == "none") return seconds;
    throw Error::input(subject + text + "' is not a time").with_suggestion("write 90s, 45m, 1h30m, 2d or none");
}

}  // namespace

std::optional<std::int64_t> test_time_limit(const Settings& settings) {
    if (!settings.has(setting::test_time_limit)) return std::nullopt;
    return static_cast<std::int64_t>(limit_in(
        settings[setting::test_time_limit], "test-time-limit (" + settings.origin(setting::test_time_limit) + "): '"));
}

StepLimit::StepLimit(const Settings& settings) {
    test_time_limit(settings);
    const Strings steps = steps_with(&StepTraits::is_timed);
    for (const std::string& item : settings[setting::step_time_limit]) {
        const std::size_t equals = item.find('=');
        const std::string step = equals == std::string::npos ? "" : item.substr(0, equals);
        const std::string text = item.substr(equals + 1);
        const std::string subject = "step-time-limit (" + settings.origin(setting::step_time_limit) + "): '";
        if (equals != std::string::npos && !contains(steps, step))
            throw Error::input(subject + step + "' is not a step").with_suggestion("use one of " + join(steps, ", "));
        limits_[step] = {limit_in(text, subject), text};
    }
}

void StepLimit::begin(StepName step) {
    limit_ = limits_[limits_.contains(name_of(step)) ? name_of(step) : ""];
    stopwatch_ = {};
    excused_ = 0;
}

double StepLimit::seconds_left() const {
    return limit_.seconds > 0 ? std::max(limit_.seconds - seconds_used(), 0.001) : 0;
}

void StepLimit::check() const {
    if (is_up()) throw Error::failure(message());
}

}  // namespace blocksmith::engine
