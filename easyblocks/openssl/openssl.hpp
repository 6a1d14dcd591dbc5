#pragma once

#include <blocksmith/paths.hpp>
#include <blocksmith/plugin.hpp>
#include <blocksmith/version_tables.hpp>

namespace blocksmith::openssl {

/// The releases that share a soname: "1.1" or "3".
inline std::string generation_of(const std::string& version) {
    return short_version(version, version_in(version, "<2") ? 2 : 1);
}

/// Beside the libraries.
inline std::string engines_folder(const std::string& generation) {
    return generation == "1.0" ? "engines" : "engines-" + generation;
}

struct SystemOpenSsl {
    std::string headers, version, program;
    Strings libraries;
    std::string engines;
    BLOCKSMITH_FIELDS(required(headers), required(version), required(program), libraries, required(engines))
};

/// The SystemOpenSsl of the wrapper's version; or else false, with what is missing. It only reads files, so a plan
/// comes to the same answer as the install.
Decision find_in_system(Context& context);

}  // namespace blocksmith::openssl
