#pragma once

#include "system/finding.hpp"

// Results go to standard output; progress, findings and errors to standard error.

namespace blocksmith::cli {

void print(std::string_view text);
void print_line(std::string_view line);
/// Indented, or one line in a pipe.
void print_json(const Value& value);
/// Aligned columns; the last one is not padded.
void print_table(const std::vector<Strings>& rows, std::string_view indent = {});

void tell(std::string_view line);
void tell(const Error& error);
void tell(const Findings& findings);

/// Throws if a result could not be written.
void flush_results();

}  // namespace blocksmith::cli
