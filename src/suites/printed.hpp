#pragma once

#include "suites/driver.hpp"

namespace blocksmith::suites {

inline std::string printed_file(const std::string& folder) {
    return folder + "/output";
}

/// Copies all that the command prints to printed_file(folder), since only its end would reach us otherwise. The log
/// keeps it too.
inline std::string keeping_output(const std::string& command, const std::string& folder) {
    if (folder.empty()) return command;
    return "( " + command + "\n) 2>&1 | tee " + shell_quote(printed_file(folder)) + "; exit \"${PIPESTATUS[0]}\"";
}

/// For a runner that only prints its results, and always runs all its tests. What is excluded is set aside afterwards.
class PrintingDriver : public Driver {
public:
    explicit PrintingDriver(std::string command) : command_(std::move(command)) {}

    bool selects_tests() const final { return false; }
    std::string listing_command(const std::string& /*file*/) const final { return {}; }
    Listing read_listing(const std::string& /*file*/) const final { return {}; }

    std::string command(const Selection& /*selection*/, const std::string& folder) const final {
        return keeping_output(command_, folder);
    }

    Report read_report(const std::string& folder, const ShellResult& result) const final {
        return read_output(printed_file(folder), result.exit);
    }

private:
    virtual Report read_output(const std::string& file, const Exit& exit) const = 0;

    std::string command_;
};

}  // namespace blocksmith::suites
