// testcode, with --verbose, which runs Quantum ESPRESSO's tests. A test is a directory with one of its inputs.

#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::suites {

Report read_testcode_output(const std::string& file, const Exit& /*exit*/) {
    static const Pattern result(R"(\A(\S.*): (Passed|WARNING|Unknown|SKIPPED|\*\*FAILED\*\*)\.\s*\z)");
    Report report{.broken = "printed no summary"};
    read_lines(file, [&](const std::string& line) {
        if (line.starts_with("All done.")) report.broken.clear();
        const auto test = result.search(line);
        if (!test) return;
        report.broken = "printed no summary";  // it runs once for each category
        Case& added = report.cases.emplace_back({(*test)[1]});
        if ((*test)[2] == "**FAILED**") added.status = Status::failed;
        if ((*test)[2] == "SKIPPED") added.status = Status::skipped;
        if ((*test)[2] == "Unknown") added = {added.name, Status::skipped, "it has no result to compare with"};
    });
    return report;
}

}  // namespace blocksmith::suites
