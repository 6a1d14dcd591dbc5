#pragma once

#include <blocksmith/plugin.hpp>

namespace blocksmith::openssl {

/// The releases that share a soname: "1.1" or "3".
inline std::string generation_of(const std::string& version) {
    Strings numbers = split(version, '.');
    numbers.resize(version_in(version, "<2") ? 2 : 1);
    return join(numbers, ".");
}

/// Beside the libraries.
inline std::string engines_folder(const std::string& generation) {
    return generation == "1.0" ? "engines" : "engines-" + generation;
}

/// Shows, with no network, that the system's certificate authorities are trusted.
inline void probe_certificates(Step& step) {
    const char* lenient = generation_of(step.version()) == "1.0" ? "" : "-no_check_time";
    step.probe("trusts the system's certificates",
               join_words({"for file in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt "
                           "/etc/ssl/ca-bundle.pem; do [ ! -s $file ] || exec openssl verify",
                           lenient, "$file; done; echo 'the system has no certificates'; exit 77"}));
}

/// The system's OpenSSL of the wrapper's version, as {version, program, libraries, engines, headers}; or else false,
/// with what is missing. It only reads files, so a plan comes to the same answer as the install.
Decision find_in_system(Context& context);

}  // namespace blocksmith::openssl
