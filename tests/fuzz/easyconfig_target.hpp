#pragma once

#include <cstddef>
#include <cstdint>

/// Reads the bytes as an easyconfig, and uses the result as the commands do. Anything but an input error escapes.
/// Returns 0, as libFuzzer asks.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
