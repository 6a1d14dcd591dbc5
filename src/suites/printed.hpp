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

/// Linux takes 128 KiB for an argument or a variable, and the command is one.
inline constexpr std::size_t longest_argument = 100'000;

/// Shell text that reads the lines of a file, for `listed_arguments` to pass on. So they may be more than fit a
/// command.
inline std::string reading_arguments(const std::string& file) {
    return "mapfile -t blocksmith_arguments < " + shell_quote(file) + "; ";
}
inline constexpr const char* listed_arguments = R"("${blocksmith_arguments[@]}")";

/// For a runner that only prints its results, and always runs all its tests. What is excluded is set aside afterwards.
class PrintingDriver final : public Driver {
public:
    using Read = Report (*)(const std::string& file, const Exit& exit);

    PrintingDriver(std::string command, Read read) : command_(std::move(command)), read_(read) {}

    Abilities abilities() const override { return {.selects = false}; }

    std::string command(const Selection& /*selection*/, const std::string& folder) const override {
        return keeping_output(command_, folder);
    }

    Report read_report(const std::string& folder, const ShellResult& result) const override {
        return read_(printed_file(folder), result.exit);
    }

private:
    std::string command_;
    Read read_;
};

Report read_blas_output(const std::string& file, const Exit& exit);
Report read_fftw_output(const std::string& file, const Exit& exit);
Report read_hpl_output(const std::string& file, const Exit& exit);
Report read_lapack_output(const std::string& file, const Exit& exit);
Report read_testcode_output(const std::string& file, const Exit& exit);

}  // namespace blocksmith::suites
