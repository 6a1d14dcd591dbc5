#include "system/clock.hpp"

#include <array>
#include <chrono>
#include <ctime>

namespace blocksmith {
namespace {

std::string now_as(const char* format, decltype(&gmtime_r) split_up) {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, split_up(&now, &parts))};
}

}  // namespace

double steady_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string utc_now() {
    return now_as("%FT%TZ", gmtime_r);
}

std::string local_now(const char* format) {
    return now_as(format, localtime_r);
}

}  // namespace blocksmith
