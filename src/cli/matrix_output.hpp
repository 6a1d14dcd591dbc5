#pragma once

#include "cli/command.hpp"
#include "report/matrix.hpp"

namespace blocksmith::cli {

/// For standard output. `form` is text, markdown, html, json or rules.
std::string matrix_text(const report::Matrix& matrix, const std::string& form, const Invocation& invocation);
/// Throws an input error unless each --report file can take a matrix.
void check_matrix_files(const Invocation& invocation);
void write_matrix_files(const report::Matrix& matrix, const Invocation& invocation);

}  // namespace blocksmith::cli
