#include "cli/terminal/console.hpp"
#include "cli/terminal/output.hpp"
#include "system/clock.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

namespace blocksmith::cli {
namespace {

constexpr double first_reminder = 15, most_between_reminders = 600;  // seconds

/// "0.4 s", "3 min 12 s", "10 h 2 min"
std::string duration_text(double seconds) {
    const auto whole = static_cast<long>(seconds);
    if (whole < 60) return fmt::format("{:.1f} s", seconds);
    return whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                        : fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

// The cursor rests at the end of the last line that was drawn.
std::string back_over(std::size_t lines) {
    return lines > 1 ? fmt::format("\r\x1b[{}A", lines - 1) : "\r";
}

struct Running {
    std::string module;
    std::size_t number = 0;
    Stopwatch time;
    double estimate = 0;
    std::string step;
    std::string detail;
    std::string log;
    Stopwatch step_time;
    double next_reminder = 0;  ///< in seconds of the step
};

class Progress final : public schedule::Observer {
public:
    Progress(std::size_t total, bool is_live) : total_(total), is_live_(is_live) {}
    ~Progress() override { erase(); }

    void found(const Finding& finding) override { say(finding.render()); }

    void started(const std::string& module) override {
        running_.push_back({module, ++started_});
        draw();
    }

    void estimated(const std::string& module, double seconds) override {
        if (const auto running = find(module); running != running_.end()) running->estimate = seconds;
    }

    void on_event(const std::string& module, const engine::Event& event) override {
        if (const auto* said = std::get_if<engine::event::Say>(&event))
            say((module.empty() ? "" : module + ": ") + said->text);
        if (const auto running = find(module); running != running_.end()) {
            if (const auto* step = std::get_if<engine::event::Step>(&event)) begin_step(*running, step->step);
            if (const auto* progress = std::get_if<engine::event::Progress>(&event)) running->detail = progress->text;
            if (const auto* log = std::get_if<engine::event::Log>(&event)) running->log = log->path;
        }
        refresh();
    }

    void on_budget(const schedule::BudgetUse& use) override {
        budget_ = use;
        refresh();
    }

    void finished(const report::BuildResult& build) override {
        const auto running = find(build.module);
        ++done_;
        const std::size_t number = is_live_ || running == running_.end() ? done_ : running->number;
        if (running != running_.end()) running_.erase(running);
        if (build.error) {
            ++failed_;
            Error error = *build.error;
            error.message = build.module + " failed" + (build.step.empty() ? "" : " in the step " + build.step) + ": " +
                            replace_all(error.message, "\n", "\n  ");
            say(error.render());
        } else if (build.status == report::Status::success) {
            say(fmt::format(
                "[{}/{}] {}: {}", number, total_, build.module,
                build.why.empty() || build.outcome == report::Outcome::restored
                    ? painted_state(report::verb_for(build), Stream::messages) + " in " + duration_text(build.seconds)
                    : build.why));
        } else {
            draw();
        }
    }

private:
    std::vector<Running>::iterator find(const std::string& module) {
        return std::ranges::find(running_, module, &Running::module);
    }

    void begin_step(Running& running, const std::string& step) const {
        const bool tells_estimate = running.step.empty() && running.estimate >= 1;
        running.step = step;
        running.detail.clear();
        running.step_time = Stopwatch();
        running.next_reminder = first_reminder;
        if (is_live_) return;
        tell(fmt::format("[{}/{}] {}: {}{}", running.number, total_, running.module, step,
                         tells_estimate ? " (about " + duration_text(running.estimate) + " in all)" : ""));
    }

    Strings live_lines() const {
        Strings lines{fmt::format("{} of {} done", done_, total_)};
        if (failed_ > 0) lines.front() += fmt::format(" ({} failed)", failed_);
        lines.front() += fmt::format(", {} running", running_.size());
        if (budget_.total > 0) lines.front() += fmt::format(" on {} of {} cores", budget_.in_use, budget_.total);
        std::size_t module_width = 0, step_width = std::string_view("sanitycheck").size();
        for (const Running& each : running_) {
            module_width = std::max(module_width, each.module.size());
            step_width = std::max(step_width, each.step.size());
        }
        for (const Running& each : running_) {
            std::string time = duration_text(each.time.seconds());
            if (each.estimate > 0) time += " of about " + duration_text(each.estimate);
            const std::string awaited = value_of(budget_.waiting, each.module);
            lines.push_back(fmt::format("  {:{}}  {:{}}  {}  {}", each.module, module_width, each.step, step_width,
                                        time, !awaited.empty() ? "waiting for " + awaited : each.detail));
        }
        return lines;
    }

    void remind() {
        for (Running& each : running_) {
            const double seconds = each.step_time.seconds();
            if (each.step.empty() || seconds < each.next_reminder) continue;
            each.next_reminder = seconds + std::min(3 * seconds, most_between_reminders);
            const std::string awaited = value_of(budget_.waiting, each.module);
            Strings facts{each.step + " for " + duration_text(seconds)};
            if (!awaited.empty()) facts.push_back("waiting for " + awaited);
            if (!each.detail.empty()) facts.push_back(each.detail);
            if (!each.log.empty()) facts.push_back("log: " + each.log);
            tell(fmt::format("[{}/{}] {}: {}", each.number, total_, each.module, join(facts, "; ")));
        }
    }

    void erase() {
        if (drawn_lines_ > 0) fputs((back_over(drawn_lines_) + "\x1b[J").c_str(), stderr);
        drawn_lines_ = 0;
    }

    void draw() {
        if (!is_live_ || running_.empty()) return erase();
        winsize size{};
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
        const std::size_t width = size.ws_col > 0 ? size.ws_col : 80, height = size.ws_row > 3 ? size.ws_row - 1 : 23;
        // What wraps or scrolls off the screen cannot be drawn over.
        Strings lines = live_lines();
        if (lines.size() > height) {
            lines[height - 1] = fmt::format("  and {} more", lines.size() - height + 1);
            lines.resize(height);
        }
        for (std::string& line : lines) line = line.substr(0, width - 1) + "\x1b[K";
        fputs((back_over(drawn_lines_) + join(lines, "\n") + "\x1b[J").c_str(), stderr);
        drawn_lines_ = lines.size();
        drawn_at_ = steady_seconds();
    }

    void refresh() {
        if (!is_live_) remind();
        if (steady_seconds() - drawn_at_ > 0.05) draw();
    }

    void say(const std::string& line) {
        erase();
        tell(line);
        draw();
    }

    std::size_t total_;
    bool is_live_;
    std::size_t started_ = 0;
    std::size_t done_ = 0;
    std::size_t failed_ = 0;
    std::vector<Running> running_;
    schedule::BudgetUse budget_;
    std::size_t drawn_lines_ = 0;
    double drawn_at_ = 0;
};

}  // namespace

std::unique_ptr<schedule::Observer> show_progress(std::size_t total, const Environment& environment) {
    return std::make_unique<Progress>(total, isatty(STDERR_FILENO) != 0 && value_of(environment, "TERM") != "dumb");
}

}  // namespace blocksmith::cli
