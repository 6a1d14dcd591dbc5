#pragma once

#include "schedule/install_run.hpp"

#include <chrono>

namespace blocksmith::cli {

/// Shows an install on standard error: one live line on a terminal, a plain line for each step elsewhere.
class Progress final : public schedule::Observer {
public:
    Progress(std::size_t total, const Environment& environment);
    ~Progress() override;

    void found(const Finding& finding) override;
    void started(const std::string& module) override;
    void heard(const std::string& module, const Value& event) override;
    void finished(const report::Build& build) override;

private:
    void say(const std::string& line);
    void draw();
    void erase();

    std::size_t total_;
    std::size_t done_ = 0;
    bool is_live_;
    bool is_drawn_ = false;
    std::string module_;
    std::string step_;
    std::string detail_;
    std::chrono::steady_clock::time_point start_;
};

/// "0.4 s", "3 min 12 s", "10 h 2 min"
std::string duration_text(double seconds);

}  // namespace blocksmith::cli
