#pragma once

#include <blocksmith/text.hpp>

namespace blocksmith::sources {

/// The words that a shell would make of `text`, by its quotes and backslashes. Nothing is expanded or run.
/// Throws Error::input if a quote is left open.
Strings shell_words(std::string_view text);

}  // namespace blocksmith::sources
