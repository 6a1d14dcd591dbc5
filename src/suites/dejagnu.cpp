// DejaGnu, as GCC's `make check` starts it. That succeeds whatever the tests do, and prints only the failures.

#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::suites {
namespace {

class DejaGnuDriver final : public Driver {
public:
    explicit DejaGnuDriver(const Suite& suite) : command_(suite.command) {}

    Abilities abilities() const override { return {.selects = false}; }

    void prepare(const Selection& /*selection*/, const std::string& folder) const override {
        write_file(folder + "/start", "");
    }

    /// Gathers the summary files that the command writes.
    std::string command(const Selection& /*selection*/, const std::string& folder) const override {
        if (folder.empty()) return command_;
        return command_ + "\nstatus=$?; find . -name '*.sum' -newer " + shell_quote(folder + "/start") +
               " -exec cat {} + >" + shell_quote(printed_file(folder)) + "; exit $status";
    }

    /// A test is a source file, which has a line for each of its checks.
    Report read_report(const std::string& folder, const ShellResult& /*result*/) const override {
        static const Pattern result(R"(\A(PASS|FAIL|[XK]PASS|[XK]FAIL|UNRESOLVED|UNSUPPORTED|UNTESTED): (\S+) *(.*))");
        Report report;
        read_lines(printed_file(folder), [&](const std::string& line) {
            if (starts_with(line, "ERROR: ") && report.broken.empty())
                report.broken = "could not run all its tests (" + one_line(line) + ")";
            const auto check = result.search(line);
            if (!check) return;
            const std::string& outcome = (*check)[1];
            const Status status = outcome == "PASS" ? Status::passed
                                  : outcome == "FAIL" || outcome == "UNRESOLVED" || ends_with(outcome, "PASS")
                                      ? Status::failed
                                      : Status::skipped;
            if (report.cases.empty() || report.cases.back().name != (*check)[2]) {
                report.cases.push_back({(*check)[2], Status::skipped});
            }
            Case& test = report.cases.back();
            if (status < test.status || test.status == Status::failed) return;
            test.status = status;
            test.detail = status == Status::passed ? "" : one_line(join_words({outcome, (*check)[3]}));
        });
        return report;
    }

private:
    std::string command_;
};

}  // namespace

std::unique_ptr<Driver> dejagnu_driver(const Suite& suite) {
    return std::make_unique<DejaGnuDriver>(suite);
}

}  // namespace blocksmith::suites
