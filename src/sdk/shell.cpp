#include <blocksmith/paths.hpp>
#include <blocksmith/shell.hpp>

#include <algorithm>

namespace blocksmith {

namespace {

/// The text with "_" for each character that is quoted, escaped or in a substitution.
std::string without_quoted(std::string_view text) {
    std::string bare(text.size(), '_');
    std::string closers;  // of the open quotes and substitutions, the innermost last
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at], closer = closers.empty() ? '\0' : closers.back();
        if (closers.empty()) bare[at] = letter;
        if (!closers.empty() && letter == closer) {
            closers.pop_back();
        } else if (closer == '\'') {
            continue;
        } else if (letter == '\\') {
            ++at;
        } else if (text.substr(at, 2) == "$(") {
            ++at;
            closers += ')';
        } else if (letter == '(' && closer == ')') {
            closers += ')';
        } else if (letter == '"' || letter == '`' || (letter == '\'' && closer != '"')) {
            closers += letter;
        }
    }
    return bare;
}

}  // namespace

Strings split_command(std::string_view text) {
    const std::string bare = without_quoted(text);
    Strings words(1);
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (!trim(std::string_view(bare).substr(at, 1)).empty()) {
            words.back() += text[at];
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    if (words.back().empty()) words.pop_back();
    return words;
}

std::string_view last_command(std::string_view text) {
    const std::string bare = without_quoted(text);
    const std::size_t start = bare.find_last_of(";|\n") + 1, joint = bare.rfind("&&");
    return text.substr(joint == std::string::npos ? start : std::max(start, joint + 2));
}

std::string program_of(std::string_view command) {
    const Strings words = split_command(command);
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (contains(words[index], "=")) continue;
        const bool is_module = index + 2 < words.size() && words[index + 1] == "-m";
        return is_module ? words[index + 2] : base_name(words[index]);
    }
    return "";
}

}  // namespace blocksmith
