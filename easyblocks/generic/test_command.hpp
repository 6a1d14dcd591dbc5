#pragma once

#include <blocksmith/text.hpp>

namespace generic {

/// The program whose exit status a test command has: "ctest" for "cd x && A=1 /bin/ctest -V", and "pytest" for
/// "python -m pytest". Empty if the command may hide that status, as with "|| true": then no failed test must fail the
/// build either.
inline std::string test_program(const std::string& command) {
    if (command.find_first_of(";|\n") != std::string::npos) return "";
    const std::size_t last = command.rfind("&&");
    const blocksmith::Strings words = blocksmith::split_words(command.substr(last == std::string::npos ? 0 : last + 2));
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (blocksmith::contains(words[index], "=")) continue;
        const bool is_module = index + 2 < words.size() && words[index + 1] == "-m";
        return is_module ? words[index + 2] : words[index].substr(words[index].rfind('/') + 1);
    }
    return "";
}

}  // namespace generic
