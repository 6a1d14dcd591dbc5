#pragma once

#include "system/environment.hpp"

#include <functional>

namespace blocksmith::plugins {

struct CompileOptions {
    std::string sdk;          ///< the folder of the SDK's source
    Environment environment;  ///< gives the cache folder, and the compiler: $BLOCKSMITH_CXX, or c++
    std::function<void(const std::string&)> say;
};

/// The plugin built from one C++ file. It is cached under a digest of the file, every header that the compiler
/// reads for it, the include paths of the environment, the SDK and the compiler. Throws an input error with the
/// compiler's messages.
std::string compiled_plugin(const std::string& source, const CompileOptions& options);

/// Of a plugin's file and the headers that it includes from beside it. Another compiler or release does not change it.
std::string digest_of_plugin(const std::string& file);

}  // namespace blocksmith::plugins
