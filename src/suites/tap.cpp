// Perl's Test::Harness, as `make test`, `Build test` and prove start it. A test is a file, such as t/basic.t.

#include "suites/following.hpp"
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
    open my $finished, '<', dirname(__FILE__) . '/finished' or die $!;
    my %is_finished = map { chomp; $_ => 1 } <$finished>;
    open my $left_out, '>>', dirname(__FILE__) . '/left_out' or die $!;
    my @chosen = grep {
        my $name = ref $_ ? $_->[-1] : $_;
        my $is_excluded = grep { $name =~ /\A$_\z/ } @excluded;
        print $left_out "$name\n" if $is_excluded;
        !$is_excluded && !$is_finished{$name} && (!@only || grep { $name =~ /\A$_\z/ } @only);
    } @tests;
    close $left_out;
    $self->SUPER::aggregate_tests($aggregate, @chosen);
}

sub note {
    open my $turns, '>>', dirname(__FILE__) . '/turns' or die $!;
    print $turns "@_\n";
}

sub make_parser {
    my ($self, $job) = @_;
    note 'start', $job->description;
    $self->SUPER::make_parser($job);
}

sub finish_parser {
    my ($self, $parser, $session) = @_;
    note 'end', $session->name;
    $self->SUPER::finish_parser($parser, $session);
}

1;
)perl";

/// Only the summary at the end says why a file has failed, so such a one has no result before then.
class TapFollower final : public Follower {
public:
    TapFollower(const std::string& folder, Feed& feed)
        : turns_(folder, "turns",
                 [&feed](const std::string& line) {
                     const std::string test = line.substr(line.find(' ') + 1);
                     starts_with(line, "start ") ? feed.started(test, 0) : feed.paused(test);
                 }),
          output_(folder, "output", [&feed](const std::string& line) {
              static const Pattern ran(R"(\A(?:\[[\d:]+\] )?(\S+\.(?:t|pl)) \.{2,} (?:ok\b|skipped: (.*)))");
              if (const auto test = ran.search(line))
                  feed.ended({(*test)[1], contains(line, " skipped: ") ? Status::skipped : Status::passed,
                              one_line((*test)[2])});
          }) {}

    void look() override {
        turns_.read();
        output_.read();
    }

private:
    LineTail turns_, output_;
};

class TapDriver final : public Driver {
public:
    explicit TapDriver(const Suite& suite) : command_(suite.command) {}

    Abilities abilities() const override { return {.leaves_out = true, .excludes_unlisted = true}; }

    void prepare(const Selection& selection, const std::string& folder) const override {
        write_file(folder + "/BlocksmithHarness.pm", selecting_harness);
        write_file(folder + "/finished", join({selection.left_out.begin(), selection.left_out.end()}, "\n"));
    }

    std::unique_ptr<Follower> follow(const Selection& /*selection*/, const std::string& folder,
                                     Feed& feed) const override {
        return std::make_unique<TapFollower>(folder, feed);
    }

    std::string command(const Selection& selection, const std::string& folder) const override {
        const bool chooses = !selection.excluded.empty() || !selection.only.empty() || !selection.left_out.empty();
        if (folder.empty() || (!chooses && selection.time_limit_seconds == 0)) return keeping_output(command_, folder);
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
