// FFTW's `make check`. Its transforms are random, so a test is one of its rounds: basic, threaded, on so many ranks.

#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::suites {

Report read_fftw_output(const std::string& file, const Exit& /*exit*/) {
    static const Pattern passed(R"(\A +((?:MPI )?FFTW .*transforms) passed [\w ]+(, \d+ CPUs?)?)");
    static const Pattern failed(R"(\AFAILED .*?: +(.*))");
    Report report;
    read_lines(file, [&](const std::string& line) {
        if (const auto round = passed.search(line)) report.cases.push_back({(*round)[1] + (*round)[2]});
        // It ends at the first failure, without naming the round.
        if (const auto problem = failed.search(line))
            report.broken = "stopped at a wrong transform (" + one_line((*problem)[1]) + ")";
    });
    return report;
}

}  // namespace blocksmith::suites
