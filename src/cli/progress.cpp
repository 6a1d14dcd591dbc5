#include "cli/progress.hpp"

#include "cli/output.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace blocksmith::cli {

std::string duration_text(double seconds) {
    const auto whole = static_cast<long>(seconds);
    if (whole < 60) return fmt::format("{:.1f} s", seconds);
    return whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                        : fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

Progress::Progress(std::size_t total, const Environment& environment)
    : total_(total), is_live_(isatty(STDERR_FILENO) != 0 && value_of(environment, "TERM") != "dumb") {}

Progress::~Progress() {
    erase();
}

void Progress::erase() {
    if (is_drawn_) fputs("\r\x1b[K", stderr);
    is_drawn_ = false;
}

void Progress::draw() {
    if (!is_live_ || module_.empty()) return;
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    const std::string line =
        fmt::format("[{}/{}] {}  {}  {}  {}", done_ + 1, total_, module_, step_, duration_text(seconds), detail_);
    winsize size{};
    const std::size_t width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
    fputs(("\r" + line.substr(0, width - 1) + "\x1b[K").c_str(), stderr);
    is_drawn_ = true;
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
    module_ = module;
    step_ = detail_ = "";
    start_ = std::chrono::steady_clock::now();
    draw();
}

void Progress::heard(const std::string& module, const Value& event) {
    if (event["event"] == "say") say((module.empty() ? "" : module + ": ") + event["text"].as_text());
    if (event["event"] == "progress") detail_ = event["text"].as_text();
    if (event["event"] == "step") {
        step_ = event["step"].as_text();
        detail_.clear();
        if (!is_live_) tell(fmt::format("[{}/{}] {}: {}", done_ + 1, total_, module, step_));
    }
    draw();
}

void Progress::finished(const report::Build& build) {
    module_.clear();
    ++done_;
    if (build.error) {
        Error error = *build.error;
        error.message = build.module + " failed" + (build.step.empty() ? "" : " in the step " + build.step) + ": " +
                        replace_all(error.message, "\n", "\n  ");
        say(error.render());
    } else if (build.status == report::Status::success) {
        say(fmt::format("[{}/{}] {}: {}", done_, total_, build.module,
                        build.why.empty() ? "installed in " + duration_text(build.seconds) : build.why));
    }
}

}  // namespace blocksmith::cli
