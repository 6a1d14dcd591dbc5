// Perl's Test::Harness, as `make test`, `Build test` and prove start it. A test is a file, such as t/basic.t.

#include "suites/printed.hpp"
#include "suites/report_files.hpp"
#include "system/files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::suites {
namespace {

// Perl's own t/harness takes no subclass. It runs excluded tests too, and their results do not count.
constexpr std::string_view selecting_harness = R"perl(package BlocksmithHarness;
use parent 'TAP::Harness';
use File::Basename 'dirname';

sub patterns {
    map { join '.*', map quotemeta, split /\*/, $_, -1 } split /\n/, $ENV{$_[0]} // '';
}

sub aggregate_tests {
    my ($self, $aggregate, @tests) = @_;
    my @excluded = patterns 'BLOCKSMITH_EXCLUDED_TESTS';
    my @only = patterns 'BLOCKSMITH_ONLY_TESTS';
    open my $left_out, '>>', dirname(__FILE__) . '/left_out' or die $!;
    my @chosen = grep {
        my $name = ref $_ ? $_->[-1] : $_;
        my $is_excluded = grep { $name =~ /\A$_\z/ } @excluded;
        print $left_out "$name\n" if $is_excluded;
        !$is_excluded && (!@only || grep { $name =~ /\A$_\z/ } @only);
    } @tests;
    close $left_out;
    $self->SUPER::aggregate_tests($aggregate, @chosen);
}

1;
)perl";

class TapDriver final : public Driver {
public:
    explicit TapDriver(const Suite& suite) : command_(suite.command) {}

    void prepare(const std::string& folder) const override {
        write_file(folder + "/BlocksmithHarness.pm", selecting_harness);
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        if (folder.empty() || (selection.excluded.empty() && selection.only.empty()))
            return keeping_output(command_, folder);
        std::string variables =
            "export HARNESS_SUBCLASS=BlocksmithHarness PERL5LIB=" + shell_quote(folder) +
            "\"${PERL5LIB:+:$PERL5LIB}\" BLOCKSMITH_EXCLUDED_TESTS=" + shell_quote(join(selection.excluded, "\n"));
        if (!selection.only.empty()) {
            variables += " BLOCKSMITH_ONLY_TESTS=" + shell_quote(join(selection.only, "\n")) +
                         " TEST_JOBS=1 TEST_FILES=" + shell_quote(join(selection.only, " "));
        }
        return keeping_output(variables + "; " + command_, folder);
    }

    /// Each file has a line, and those with a problem are named again in a summary.
    Report read_report(const std::string& folder, const ShellResult& /*result*/) const override {
        static const Pattern ran(R"(\A(?:\[[\d:]+\] )?(\S+\.(?:t|pl)) \.{2,} ?(?:skipped: (.*))?)");
        static const Pattern summary(R"(\A(\S+) +\(Wstat: .* Tests: \d+ Failed: \d+\))");
        static const Pattern problem(R"(\A  (?:Failed tests?|Non-zero \w+ status|Parse errors):)");
        Report report;
        std::string summarised;
        bool has_ended = false;
        read_lines(printed_file(folder), [&](const std::string& line) {
            if (const auto test = ran.search(line)) {
                const bool is_skipped = contains(line, " skipped: ");
                report.cases.push_back(
                    {(*test)[1], is_skipped ? Status::skipped : Status::passed, one_line((*test)[2])});
            } else if (const auto named = summary.search(line)) {
                summarised = (*named)[1];
            } else if (!summarised.empty() && problem.found_in(line)) {
                report.cases.push_back({summarised, Status::failed, one_line(join(split_words(line), " "))});
            } else if (starts_with(line, "Result: ")) {
                has_ended = true;
                report.found_none = line == "Result: NOTESTS" && report.cases.empty();
            } else if (contains(line, "Further testing stopped")) {
                report.broken = "stopped early";
            }
        });
        if (!has_ended && !report.cases.empty()) report.broken = "stopped early";
        read_lines(folder + "/left_out", [&](const std::string& test) { report.left_out.push_back(test); });
        return report;
    }

private:
    std::string command_;
};

}  // namespace

std::unique_ptr<Driver> tap_driver(const Suite& suite) {
    return std::make_unique<TapDriver>(suite);
}

}  // namespace blocksmith::suites
