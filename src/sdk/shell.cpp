#include <blocksmith/paths.hpp>
#include <blocksmith/shell.hpp>

#include <algorithm>

namespace blocksmith {
namespace {

bool is_among(char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
}

class ShellScanner {
public:
    explicit ShellScanner(std::string_view text) : rest_(text) {}

    ShellScan run() && {
        while (!rest_.empty()) read();
        return std::move(scan_);
    }

private:
    void read() {
        const char letter = rest_[0], closer = scan_.open.empty() ? '\0' : scan_.open.back();
        if (closer && letter == closer) {
            close();
        } else if (closer == '\'') {
            take(1);
        } else if (letter == '\\') {
            read_escape(closer == '"');
        } else if (closer != '`' && (starts_with(rest_, "$(") || starts_with(rest_, "${"))) {
            open(rest_[1] == '(' ? ')' : '}', 2);
        } else if (letter == '(' && closer == ')') {
            open(')', 1);
        } else if (closer != '`' && (letter == '"' || letter == '`' || (letter == '\'' && closer != '"'))) {
            open(letter, 1);
        } else if (letter == '#' && is_between_words()) {
            skip(rest_.substr(0, rest_.find('\n')).size(), ' ');
        } else {
            take(1, closer ? '_' : letter);
        }
    }

    void read_escape(bool in_double_quotes) {
        if (rest_.size() == 1) return open('\\', 1);
        if (substitutions_ > 0 || (in_double_quotes && !is_among(rest_[1], "$`\"\\\n"))) return take(2);
        if (rest_[1] == '\n') return skip(2, is_between_words() ? ' ' : '_');
        skip(1, '_');
        take(1);
    }

    // The marks of a substitution, and all within it, are part of the word.
    void open(char closer, std::size_t length) {
        scan_.open += closer;
        if (!is_among(closer, "'\"")) ++substitutions_;
        substitutions_ > 0 ? take(length) : skip(length, '_');
    }

    void close() {
        substitutions_ > 0 ? take(1) : skip(1, '_');
        if (!is_among(scan_.open.back(), "'\"")) --substitutions_;
        scan_.open.pop_back();
    }

    bool is_between_words() const { return scan_.bare.empty() || is_among(scan_.bare.back(), " \t\n;|&()"); }

    void take(std::size_t length, char bare = '_') {
        scan_.unquoted += rest_.substr(0, length);
        skip(length, bare);
    }

    void skip(std::size_t length, char bare) {
        scan_.bare.append(length, bare);
        rest_.remove_prefix(length);
    }

    std::string_view rest_;
    ShellScan scan_;
    int substitutions_ = 0;  // how many of the open things are no quotes
};

}  // namespace

ShellScan scan_shell(std::string_view text) {
    return ShellScanner(text).run();
}

Strings split_command(std::string_view text) {
    const std::string bare = scan_shell(text).bare;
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
    const std::string bare = scan_shell(text).bare;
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
