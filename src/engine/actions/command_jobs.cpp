#include "engine/actions/action.hpp"

#include "system/pattern.hpp"

namespace blocksmith::engine {

// Of several such options, make takes the last. Without a number, -j means no limit.
std::int64_t jobs_in(const std::string& command, int budget) {
    static const Pattern option(
        R"re((?:^|[\s="'])(?:-j\s*(\d{0,6})|(?:--jobs|--parallel|--local_test_jobs|--numprocesses|-np|)re"
        R"re(CTEST_PARALLEL_LEVEL|CMAKE_BUILD_PARALLEL_LEVEL|\w*JOBS(?==))[= ]\s*(\d{1,6}))(?=[\s"';]|$)|)re"
        R"re(\b(?:pytest|mpirun|mpiexec|srun)\b[^;&|]*?\s-n\s*(\d{1,6}|auto)\b)re");
    static const Pattern bare(R"(\bmake\b[^;&|]*\s-j(?:\s+[^\s\d$`"']|\s*$))");
    const std::vector<Match> matches = option.search_all(command);
    if (matches.empty()) return 1;
    const Match& last = matches.back();
    return parse_integer(last[1] + last[2] + last[3]).value_or(bare.found_in(command) ? unlimited : budget);
}

}  // namespace blocksmith::engine
