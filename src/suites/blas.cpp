#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::suites {

/// Follows the reference test programs of BLAS and CBLAS, whose tests are named after a routine, and OpenBLAS's utest.
/// The former succeed whatever they find.
Report read_blas_output(const std::string& file, const Exit& exit) {
    static const Pattern announces(R"(^ *Test of subprogram number *\d+ +(\w+)|^TEST \d+/\d+ (\S+))");
    static const Pattern routine(R"(^[ *]*(\w+) *(PASSED THE|FAILED THE|FAILED ON CALL|COMPLETED THE) )");
    static const Pattern fatal(R"(^[ *]*FATAL ERROR)");
    Report report;
    std::string running;
    std::string fatal_error;  // it comes before the name of its routine
    const auto settle = [&](Status status, const char* detail) {
        if (!running.empty()) report.cases.push_back({running, status, detail});
        running.clear();
    };
    const auto name_fatal_error = [&] {
        if (!fatal_error.empty()) report.broken = "failed outside its tests (" + fatal_error + ")";
        fatal_error.clear();
    };
    read_lines(file, [&](const std::string& line) {
        if (const auto next = announces.search(line)) {
            settle(Status::failed, "it ended the program");
            running = (*next)[1] + (*next)[2];
        }
        if (contains(line, "----- PASS -----") || contains(line, "[OK]")) settle(Status::passed, "");
        if (trim(line) == "FAIL" || contains(line, "[FAIL]")) settle(Status::failed, "a result is wrong");
        if (contains(line, "[SKIPPED]")) settle(Status::skipped, "");
        if (fatal.found_in(line) && !contains(line, "TESTS ABANDONED")) fatal_error = one_line(line);
        if (const auto test = routine.search(line)) {
            const bool has_failed = starts_with((*test)[2], "FAILED");
            if (!has_failed) name_fatal_error();
            report.cases.push_back({(*test)[1], has_failed ? Status::failed : Status::passed,
                                    fatal_error.empty() ? one_line(line) : fatal_error});
            fatal_error.clear();
        }
        if (fatal.found_in(line) && contains(line, "TESTS ABANDONED")) report.broken = "abandoned its tests";
    });
    settle(Status::failed, "it ended the program");
    name_fatal_error();
    // make does not start the programs after one that fails.
    if (!exit.ok() && report.broken.empty()) report.broken = "stopped early";
    return report;
}

}  // namespace blocksmith::suites
