#pragma once

#include "suites/driver.hpp"

namespace blocksmith::suites {

/// For a runner that only prints its results, and always runs all its tests. What is excluded is set aside afterwards.
class PrintingDriver : public Driver {
public:
    explicit PrintingDriver(std::string command) : command_(std::move(command)) {}

    bool selects_tests() const final { return false; }
    std::string listing_command(const std::string& /*file*/) const final { return {}; }
    Listing read_listing(const std::string& /*file*/) const final { return {}; }

    /// The log keeps the output too. Only its end would reach us otherwise.
    std::string command(const Selection& /*selection*/, const std::string& folder) const final {
        if (folder.empty()) return command_;
        return "( " + command_ + "\n) 2>&1 | tee " + shell_quote(folder + "/output") + "; exit \"${PIPESTATUS[0]}\"";
    }

    Report read_report(const std::string& folder, const ShellResult& result) const final {
        return read_output(folder + "/output", result.exit);
    }

private:
    virtual Report read_output(const std::string& file, const Exit& exit) const = 0;

    std::string command_;
};

}  // namespace blocksmith::suites
