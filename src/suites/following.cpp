#include "suites/following.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

namespace blocksmith::suites {
namespace {

constexpr std::size_t longest_followed_line = std::size_t{8} << 20;
constexpr double seconds_between_looks = 0.05;
// A batch system signals all of a job's processes within this time.
constexpr double seconds_to_trust_failure = 1;

class LineFollower final : public Follower {
public:
    explicit LineFollower(LineTail tail) : tail_(std::move(tail)) {}
    void look() override { tail_.read(); }

private:
    LineTail tail_;
};

}  // namespace

LineTail::LineTail(std::string folder, std::string name, Consume consume)
    : folder_(std::move(folder)), name_(std::move(name)), lines_(std::move(consume), longest_followed_line) {}

void LineTail::read() {
    if (!file_) {
        const Strings found = glob_paths(folder_, name_);
        if (!found.empty()) file_ = Descriptor(open(found.front().c_str(), O_RDONLY | O_CLOEXEC));
    }
    std::array<char, 65536> buffer;
    for (ssize_t count = 0; file_ && (count = ::read(file_.get(), buffer.data(), buffer.size())) > 0;)
        lines_.write({buffer.data(), static_cast<std::size_t>(count)});
}

std::unique_ptr<Follower> line_follower(const std::string& folder, const std::string& name, LineTail::Consume consume) {
    return std::make_unique<LineFollower>(LineTail(folder, name, std::move(consume)));
}

void Batch::add(Case test) {
    test.trust = trust_;
    cases_.push_back(test);
    feed_.ended(std::move(test));
}

void Batch::set_trust(Trust trust) {
    if (std::exchange(trust_, trust) == trust) return;
    for (Case& test : cases_) {
        test.trust = trust;
        feed_.ended(test);
    }
}

bool Batch::has_failure() const {
    return std::ranges::any_of(cases_, [](const Case& test) { return test.status == Status::failed; });
}

Monitor::Monitor(const Driver& driver, const Selection& selection, const std::string& folder, double time_limit_seconds,
                 Sinks sinks)
    : time_limit_seconds_(time_limit_seconds),
      sinks_(std::move(sinks)),
      follower_(driver.follow(selection, folder, *this)),
      printed_([this](const std::string& line) { follower_->hear(line); }, longest_followed_line) {}

Watch Monitor::watch() {
    if (!follower_) return {};
    return {[this](std::string_view text) { guarded([&] { printed_.write(text); }); },
            [this] {
                if (since_look_.seconds() < seconds_between_looks) return false;
                look();
                return end_hung_tests();
            }};
}

// The runner's report will show the same damage, and name it.
void Monitor::guarded(const std::function<void()>& read) {
    if (!follower_ || !catch_error(read)) return;
    follower_.reset();
    running_.clear();
}

void Monitor::look() {
    guarded([&] { follower_->look(); });
    since_look_ = {};
    if (since_failure_.seconds() > seconds_to_trust_failure) release_failures();
    if (sinks_.looked) sinks_.looked();
}

void Monitor::started(const std::string& test, double seconds_ago) {
    release_failures();
    running_.emplace(test, steady_seconds() - seconds_ago);
}

void Monitor::ended(Case test) {
    if (cases_.size() == max_cases) throw too_many_cases();
    const bool has_run_anew = running_.erase(test.name) > 0;
    const auto earlier = cases_.find(test.name);
    if (!has_run_anew && earlier != cases_.end() && earlier->second.status > test.status) return;
    cases_[test.name] = test;
    if (held_.empty()) since_failure_ = {};
    held_.push_back(std::move(test));
    if (held_.back().status != Status::failed) release_failures();
}

void Monitor::release_failures() {
    for (const Case& test : std::exchange(held_, {})) sinks_.store(test);
}

bool Monitor::end_hung_tests() {
    for (const auto& [test, start] : running_) {
        if (time_limit_seconds_ > 0 && steady_seconds() - start > time_limit_seconds_) hung_.push_back(test);
    }
    if (hung_.empty()) return false;
    for (const std::string& test : hung_)
        ended({.name = test, .status = Status::failed, .detail = timed_out, .seconds = time_limit_seconds_});
    release_failures();
    // Whatever the runner says while it is being ended is no result.
    follower_.reset();
    return true;
}

}  // namespace blocksmith::suites
