// The input's first line is "RUNNER FILE". The rest stands for that file of the runner's, and for its list of tests.

#include "fuzz/targets.hpp"
#include "suites/suite.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::fuzz {

bool results(const std::string& input) {
    using namespace suites;
    static const Strings files{"output",      "ctest.xml",    "ctest.log",    "googletest.xml",
                               "events.json", "pytest.jsonl", "results.jsonl"};
    const std::size_t line_end = std::min(input.find('\n'), input.size());
    const Strings head = split_words(input.substr(0, line_end));
    Suite suite{.name = "fuzzed", .targets = {"//..."}};
    if (head.size() != 2 || !contains(files, head[1]) || !accepts([&] { suite.runner = runner_from_text(head[0]); }))
        return false;
    if (suite.runner == Runner::plain) return false;
    suite.command = suite.runner == Runner::pytorch ? "python run_test.py" : head[0] + " test";

    const std::string folder = join_path(scratch(), "suite");
    const std::string_view printed = std::string_view(input).substr(std::min(line_end + 1, input.size()));
    // A stand-in for the runner, which fails.
    const RunShell run = [&](const std::string& /*command*/, const Watch& watch) {
        for (const std::string& own : glob_paths(folder, "*")) {
            write_file(join_path(own, head[1]), printed);
            write_file(join_path(own, "tests"), printed);
        }
        if (watch.hear) watch.hear(printed);
        return ShellResult{.exit = {.code = 1}};
    };
    const Results found = run_suite(suite, {.exclusions = {{"*slow*", "it is slow", "recipe"}}}, folder, run);
    require(!found.ok() || found.failed.empty(), "a suite with a failed test fails");
    require(!found.ok() || !found.not_run.empty() || !found.matched.empty(), "a failed command is explained");
    for (const FailedTest& test : found.failed)
        require(!contains(test.test, "slow"), "an excluded test does not count");
    require(encode(decode<Results>(encode(found))) == encode(found), "results read back");
    return found.passed() > 0 && !found.failed.empty();
}

}  // namespace blocksmith::fuzz
