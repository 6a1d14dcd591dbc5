#pragma once

#include "cli/terminal/colour.hpp"
#include "suites/results.hpp"
#include "system/finding.hpp"

// Results go to standard output; progress, findings and errors to standard error.

namespace blocksmith::cli {

void print(std::string_view text);
void print_line(std::string_view line);
/// The first few, each after `prefix`, and how many more there are.
void print_some(const std::string& prefix, const Strings& items);
/// Indented, or one line in a pipe.
void print_json(const Value& value);
/// Aligned columns; the last one is not padded.
void print_table(const std::vector<Strings>& rows, std::string_view indent = {});

/// Of standard output, if it is a terminal.
std::optional<std::size_t> terminal_width();
/// For JSON: none in place of empty text.
inline Value or_none(const std::string& text) {
    return text.empty() ? Value() : Value(text);
}

void tell(std::string_view line);

/// Throws if a result could not be written.
void flush_results();

/// "1.4 GiB"
std::string size_text(std::int64_t bytes);
/// "probe gpu: passed (2 devices)", for standard output.
std::string probe_text(const suites::Probe& probe);

}  // namespace blocksmith::cli
