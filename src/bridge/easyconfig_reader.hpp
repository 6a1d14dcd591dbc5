#pragma once

#include "bridge/interpreter.hpp"

namespace blocksmith::bridge {

/// Runs an easyconfig in a Python of its own, so that nothing that it does reaches another. If `dry`, it cannot change
/// files. Throws an input error with the place.
recipe::PythonReading read_with_python(std::string_view text, const std::string& file,
                                       const recipe::ReadOptions& options, bool dry, const Installation& installation,
                                       const Answerer& answer);

}  // namespace blocksmith::bridge
