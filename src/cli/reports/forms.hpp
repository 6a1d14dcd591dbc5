#pragma once

#include "cli/command.hpp"
#include "report/matrix.hpp"

namespace blocksmith::cli {

/// The form for standard output, and each --report file with its form.
struct Outputs {
    std::string printed;
    std::vector<std::pair<std::string, std::string>> files;
};

// Both throw an input error unless --format and each --report file name a form that such a thing has.
Outputs report_outputs(const Invocation& invocation);
Outputs matrix_outputs(const Invocation& invocation);

std::string report_text(const report::Report& report, const std::string& form);
/// For standard output.
std::string matrix_text(const report::Matrix& matrix, const std::string& form);
void write_matrix_files(const report::Matrix& matrix, const Invocation& invocation);

}  // namespace blocksmith::cli
