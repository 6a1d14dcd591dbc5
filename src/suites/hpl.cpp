// HPL, where a test is one solve, and HPC Challenge, where it is a section. Both succeed whatever their results.

#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::suites {
namespace {

bool reports_hpl_failure(const std::string& line) {
    static const Pattern failure(R"(\bFAILED\b|locations \(failed\)|\AFailed |)"
                                 R"(\ANode\(s\) with error [1-9]|\A *[1-9]\d* tests completed and failed)");
    return failure.found_in(line);
}

}  // namespace

Report read_hpl_output(const std::string& file, const Exit& /*exit*/) {
    static const Pattern section(R"(\ABegin of (\w+) section)");
    static const Pattern solve(R"(\A(W[RC]\w+) +(\d+) +(\d+) +(\d+) +(\d+) )");
    Report report{.broken = "did not come to its end"};
    bool has_sections = false, is_open = false;
    read_lines(file, [&](const std::string& line) {
        if (const auto begun = section.search(line)) {
            has_sections = true;
            is_open = (*begun)[1] != "Summary";
            if (is_open) report.cases.push_back({(*begun)[1]});
        } else if (const auto sizes = has_sections ? std::nullopt : solve.search(line)) {
            is_open = true;
            report.cases.push_back(
                {(*sizes)[1] + " N=" + (*sizes)[2] + " NB=" + (*sizes)[3] + " " + (*sizes)[4] + "x" + (*sizes)[5]});
        } else if (!has_sections && starts_with(line, "Finished ")) {
            is_open = false;
        } else if (is_open && report.cases.back().status == Status::passed && reports_hpl_failure(line)) {
            report.cases.back() = {report.cases.back().name, Status::failed, one_line(line)};
        } else if (line.starts_with(has_sections ? "End of HPC Challenge tests" : "End of Tests")) {
            report.broken.clear();
        } else if (line.starts_with("Success=0")) {
            // MPIFFT tells of its failure only here.
            const auto failed = [](const Case& test) { return test.status == Status::failed; };
            if (std::ranges::none_of(report.cases, failed)) report.cases.push_back({"Summary", Status::failed, line});
        }
    });
    if (report.broken.empty() && report.cases.empty()) report.broken = "ran no test";
    return report;
}

}  // namespace blocksmith::suites
