#pragma once

#include "suites/driver.hpp"
#include "system/clock.hpp"
#include "system/lines.hpp"

#include <map>

// Reading a runner while it runs.

namespace blocksmith::suites {

/// The lines of a file that grows, and need not exist yet.
class LineTail {
public:
    using Consume = std::function<void(const std::string&)>;

    /// `name` is a shell pattern. The first file that it finds in `folder` is followed, also once that is renamed.
    LineTail(std::string folder, std::string name, Consume consume);

    /// Hands over the whole lines that have come since the last call.
    void read();
    /// What has come after them.
    const std::string& rest() const { return lines_.rest(); }

private:
    std::string folder_, name_;
    Descriptor file_;
    LineSplitter lines_;
};

/// A follower of one file, for a runner that needs no more than a function of its lines.
std::unique_ptr<Follower> line_follower(const std::string& folder, const std::string& name, LineTail::Consume consume);

/// The results of one process, whose end decides on their trust.
class Batch {
public:
    explicit Batch(Feed& feed, Trust trust = Trust::confirmed) : feed_(feed), trust_(trust) {}

    void add(Case test);
    /// For its results so far, and those to come.
    void set_trust(Trust trust);
    bool has_failure() const;

private:
    Feed& feed_;
    Trust trust_;
    std::vector<Case> cases_;
};

/// Watches one run of a runner: passes its results on as they come, and finds the tests that hang.
class Monitor final : public Feed {
public:
    struct Sinks {
        std::function<void(const Case&)> store;
        std::function<void()> looked;  ///< after each look at the runner
    };

    /// With a limit of 0, no test hangs.
    Monitor(const Driver& driver, const Selection& selection, const std::string& folder, double time_limit_seconds,
            Sinks sinks);

    /// For the command's RunShell.
    Watch watch();
    /// Reads what is new. The last failures wait until something shows that no kill of the whole job has caused them.
    void look();

    const std::map<std::string, Case>& cases() const { return cases_; }
    /// The tests for which watch() has ended the command. They are among the cases.
    const Strings& hung() const { return hung_; }
    /// How many tests the run has, if the runner has said so.
    std::optional<std::size_t> expected() const { return expected_; }
    std::optional<std::size_t> files_left() const { return files_left_; }

    void expect(std::size_t count) override { expected_ = count; }
    void expect_files(std::size_t left) override { files_left_ = left; }
    void started(const std::string& test, double seconds_ago) override;
    void paused(const std::string& test) override { running_.erase(test); }
    void ended(Case test) override;

private:
    void guarded(const std::function<void()>& read);
    void release_failures();
    bool end_hung_tests();

    double time_limit_seconds_;
    Sinks sinks_;
    std::unique_ptr<Follower> follower_;
    LineSplitter printed_;
    std::map<std::string, double> running_;  ///< since when
    std::map<std::string, Case> cases_;
    std::vector<Case> held_;
    Stopwatch since_failure_, since_look_;
    Strings hung_;
    std::optional<std::size_t> expected_, files_left_;
};

}  // namespace blocksmith::suites
