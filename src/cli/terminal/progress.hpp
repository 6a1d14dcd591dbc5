#pragma once

#include "schedule/installing/install_run.hpp"

#include <chrono>

namespace blocksmith::cli {

/// Shows an install on standard error: a live line for each running package on a terminal, a plain line for each step
/// elsewhere, which is repeated while the step lasts.
class Progress final : public schedule::Observer {
public:
    Progress(std::size_t total, const Environment& environment);
    ~Progress() override;

    void found(const Finding& finding) override;
    void started(const std::string& module) override;
    void estimated(const std::string& module, double seconds) override;
    void on_event(const std::string& module, const engine::Event& event) override;
    void on_budget(const schedule::BudgetUse& use) override;
    void finished(const report::BuildResult& build) override;

private:
    using Clock = std::chrono::steady_clock;
    struct Running {
        std::string module;
        std::size_t number = 0;
        Clock::time_point start;
        double estimate = 0;
        std::string step;
        std::string detail;
        std::string log;
        Clock::time_point step_start;
        double next_reminder = 0;  ///< in seconds of the step
    };

    std::vector<Running>::iterator find(const std::string& module);
    Strings live_lines() const;
    void begin_step(Running& running, const std::string& step) const;
    void refresh();
    void remind();
    void say(const std::string& line);
    void draw();
    void erase();

    std::size_t total_;
    bool is_live_;
    std::size_t started_ = 0;
    std::size_t done_ = 0;
    std::size_t failed_ = 0;
    std::vector<Running> running_;
    schedule::BudgetUse budget_;
    std::size_t drawn_lines_ = 0;
    Clock::time_point drawn_at_;
};

}  // namespace blocksmith::cli
