#include <blocksmith/paths.hpp>
#include <blocksmith/shell.hpp>

namespace blocksmith {

Strings split_command(std::string_view text) {
    Strings words(1);
    std::string closers;  // of the open quotes and substitutions, the innermost last
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at], closer = closers.empty() ? '\0' : closers.back();
        if (closers.empty() && trim(text.substr(at, 1)).empty()) {
            if (!words.back().empty()) words.emplace_back();
            continue;
        }
        words.back() += letter;
        if (!closers.empty() && letter == closer) {
            closers.pop_back();
        } else if (closer == '\'') {
            continue;
        } else if (letter == '\\' && at + 1 < text.size()) {
            words.back() += text[++at];
        } else if (text.substr(at, 2) == "$(") {
            words.back() += text[++at];
            closers += ')';
        } else if (letter == '(' && closer == ')') {
            closers += ')';
        } else if (letter == '"' || letter == '`' || (letter == '\'' && closer != '"')) {
            closers += letter;
        }
    }
    if (words.back().empty()) words.pop_back();
    return words;
}

std::string_view last_command(std::string_view text) {
    text.remove_prefix(text.find_last_of(";|\n") + 1);
    const std::size_t last = text.rfind("&&");
    return last == std::string_view::npos ? text : text.substr(last + 2);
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
