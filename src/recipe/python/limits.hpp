#pragma once

#include <cstddef>

// What one easyconfig may use. docs/limits.md states the same figures.

namespace blocksmith::recipe::python {

constexpr std::size_t max_source_bytes = std::size_t{4} << 20;
constexpr std::size_t max_tokens = 500'000;
/// Of brackets and blocks in the source, and of lists and dicts in each other.
constexpr int max_nesting = 100;
/// Expressions and calls under way at one time; it bounds the stack.
constexpr int max_evaluation_depth = 400;
constexpr std::size_t max_steps = 2'000'000;
/// All that is ever made counts, since nothing is freed before the end.
constexpr std::size_t max_memory_bytes = std::size_t{64} << 20;

}  // namespace blocksmith::recipe::python
