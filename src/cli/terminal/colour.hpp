#pragma once

#include "system/environment.hpp"

// Colour belongs to the two streams of the process, so it is chosen once and not handed down. Only what is printed
// gets it; files and JSON never do.

namespace blocksmith::cli {

enum class Stream { results, messages };
enum class Tone { plain, heading, good, bad, caution, aside };

/// `wish` is the setting: always, never, or else on a terminal, unless NO_COLOR is set or TERM is dumb.
void choose_colour(std::string_view wish, bool results_are_json, const Environment& environment);
bool is_coloured(Stream stream);

std::string painted(std::string_view text, Tone tone, Stream stream = Stream::results);
/// A word such as "installed", "changed" or "failed".
std::string painted_state(std::string_view state, Stream stream = Stream::results);
/// The "error:", "warning:" or "note:" of a message, and its "hint:".
std::string painted_labels(std::string_view message, Stream stream = Stream::results);
/// Sections whose headings are the lines that are not indented.
std::string painted_outline(std::string_view text);
/// Lines that start with - or +, and the words in [-...-] and {+...+} of those with ~.
std::string painted_differences(std::string_view text);

/// The length of text without its colours.
std::size_t shown_width(std::string_view text);

}  // namespace blocksmith::cli
