#include "cli/terminal/progress.hpp"

#include "cli/terminal/output.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

namespace blocksmith::cli {
namespace {

constexpr double first_reminder = 15, most_between_reminders = 600;  // seconds

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The cursor rests at the end of the last line that was drawn.
std::string back_over(std::size_t lines) {
    return lines > 1 ? fmt::format("\r\x1b[{}A", lines - 1) : "\r";
}

}  // namespace

Progress::Progress(std::size_t total, const Environment& environment)
    : total_(total), is_live_(isatty(STDERR_FILENO) != 0 && value_of(environment, "TERM") != "dumb") {}

Progress::~Progress() {
    erase();
}

std::vector<Progress::Running>::iterator Progress::find(const std::string& module) {
    return std::ranges::find_if(running_, [&](const Running& each) { return each.module == module; });
}

Strings Progress::live_lines() const {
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
        std::string time = duration_text(seconds_since(each.start));
        if (each.estimate > 0) time += " of about " + duration_text(each.estimate);
        const std::string awaited = value_of(budget_.waiting, each.module);
        lines.push_back(fmt::format("  {:{}}  {:{}}  {}  {}", each.module, module_width, each.step, step_width, time,
                                    !awaited.empty() ? "waiting for " + awaited : each.detail));
    }
    return lines;
}

void Progress::remind() {
    for (Running& each : running_) {
        const double seconds = seconds_since(each.step_start);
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

void Progress::erase() {
    if (drawn_lines_ > 0) fputs((back_over(drawn_lines_) + "\x1b[J").c_str(), stderr);
    drawn_lines_ = 0;
}

void Progress::draw() {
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
    drawn_at_ = Clock::now();
}

void Progress::say(const std::string& line) {
    erase();
    tell(line);
    draw();
}

void Progress::found(const Finding& finding) {
    say(finding.render());
}

void Progress::started(const std::string& module) {
    running_.push_back({module, ++started_, Clock::now()});
    draw();
}

void Progress::estimated(const std::string& module, double seconds) {
    if (const auto running = find(module); running != running_.end()) running->estimate = seconds;
}

void Progress::begin_step(Running& running, const std::string& step) const {
    const bool tells_estimate = running.step.empty() && running.estimate >= 1;
    running.step = step;
    running.detail.clear();
    running.step_start = Clock::now();
    running.next_reminder = first_reminder;
    if (is_live_) return;
    tell(fmt::format("[{}/{}] {}: {}{}", running.number, total_, running.module, step,
                     tells_estimate ? " (about " + duration_text(running.estimate) + " in all)" : ""));
}

void Progress::on_event(const std::string& module, const engine::Event& event) {
    if (const auto* said = std::get_if<engine::event::Say>(&event))
        say((module.empty() ? "" : module + ": ") + said->text);
    if (const auto running = find(module); running != running_.end()) {
        if (const auto* step = std::get_if<engine::event::Step>(&event)) begin_step(*running, step->step);
        if (const auto* progress = std::get_if<engine::event::Progress>(&event)) running->detail = progress->text;
        if (const auto* log = std::get_if<engine::event::Log>(&event)) running->log = log->path;
    }
    refresh();
}

void Progress::on_budget(const schedule::BudgetUse& use) {
    budget_ = use;
    refresh();
}

void Progress::refresh() {
    if (!is_live_) remind();
    if (Clock::now() - drawn_at_ > std::chrono::milliseconds(50)) draw();
}

void Progress::finished(const report::BuildResult& build) {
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
        say(fmt::format("[{}/{}] {}: {}", number, total_, build.module,
                        build.why.empty() ? painted_state(report::verb_for(build), Stream::messages) + " in " +
                                                duration_text(build.seconds)
                                          : build.why));
    } else {
        draw();
    }
}

}  // namespace blocksmith::cli
