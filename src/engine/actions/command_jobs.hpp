#pragma once

#include <cstdint>
#include <string>

namespace blocksmith::engine {

constexpr std::int64_t unlimited = 1'000'000;

/// How many jobs shell text asks for, as in `make -j 4`. `budget` stands for a number that the text does not spell out.
std::int64_t jobs_in(const std::string& command, int budget);

}  // namespace blocksmith::engine
