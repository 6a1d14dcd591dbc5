#include "suites/shell_call.hpp"

#include "system/environment.hpp"
#include "system/files.hpp"

#include <algorithm>

namespace blocksmith::suites {
namespace {

struct SimpleCommand {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<Word> words;
    bool follows_bar = false;
};

bool is_one_of(char c, std::string_view characters) {
    return characters.find(c) != std::string_view::npos;
}

/// Splits shell text into simple commands. It need not reject anything: the shell will.
class Scanner {
public:
    explicit Scanner(std::string_view text) : text_(text) {}

    std::vector<SimpleCommand> commands() {
        std::vector<SimpleCommand> found(1);
        while (at_ < text_.size()) {
            if (peek() == '\\' && peek(1) == '\n') {
                at_ += 2;
            } else if (is_one_of(peek(), " \t")) {
                ++at_;
            } else if (peek() == '#') {
                at_ = text_.find('\n', at_);
            } else if (at_operator()) {
                if (!found.back().words.empty()) found.emplace_back();
                if (text_[at_++] == '|') found.back().follows_bar = true;
            } else {
                add_word(found.back());
            }
        }
        if (found.back().words.empty()) found.pop_back();
        return found;
    }

private:
    char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

    bool at_operator() const {
        const bool redirects = peek(1) == '>' || (at_ > 0 && is_one_of(text_[at_ - 1], "<>"));
        return is_one_of(peek(), ";|()\n") || (peek() == '&' && !redirects);
    }

    void add_word(SimpleCommand& command) {
        static const Strings keywords{"{", "}", "!", "if", "then", "elif", "else", "fi", "do", "done", "esac", "time"};
        const std::size_t begin = at_;
        Word word;
        while (at_ < text_.size() && !is_one_of(peek(), " \t") && !at_operator()) read_part(word.text, false);
        at_ = std::min(at_, text_.size());
        word.raw = text_.substr(begin, at_ - begin);
        if (command.words.empty()) {
            if (contains(keywords, word.raw)) return;
            command.begin = begin;
        }
        command.end = at_;
        command.words.push_back(std::move(word));
    }

    void read_part(std::string& out, bool in_quotes) {
        const char c = text_[at_++];
        if (c == '\\' && at_ < text_.size() && (!in_quotes || is_one_of(peek(), "$`\"\\\n"))) {
            if (text_[at_++] != '\n') out += text_[at_ - 1];
        } else if (c == '"') {
            while (at_ < text_.size() && peek() != '"') read_part(out, true);
            ++at_;
        } else if (c == '`' || (c == '\'' && !in_quotes)) {
            while (at_ < text_.size() && peek() != c) out += text_[at_++];
            ++at_;
        } else if (c == '$' && is_one_of(peek(), "({")) {
            out += c;
            read_brackets(out);
        } else {
            out += c;
        }
    }

    void read_brackets(std::string& out) {
        const char open = peek();
        const char close = open == '(' ? ')' : '}';
        int depth = 0;
        do {
            depth += peek() == open ? 1 : peek() == close ? -1 : 0;
            out += text_[at_++];
        } while (at_ < text_.size() && depth > 0);
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

bool is_assignment(const Word& word) {
    return contains(word.raw, "=") && is_variable_name(word.raw.substr(0, word.raw.find('=')));
}

bool starts_program(const SimpleCommand& command, const Strings& programs) {
    const auto& words = command.words;
    const auto first = std::find_if_not(words.begin(), words.end(), is_assignment);
    if (first != words.end() && contains(programs, base_name(first->text))) return true;
    return std::adjacent_find(first, words.end(), [&](const Word& option, const Word& module) {
               return option.text == "-m" && contains(programs, module.text);
           }) != words.end();
}

}  // namespace

ShellCall::ShellCall(std::string_view text, const Strings& programs) {
    const std::vector<SimpleCommand> commands = Scanner(text).commands();
    auto call =
        std::find_if(commands.rbegin(), commands.rend(), [&](const auto& c) { return starts_program(c, programs); });
    if (call == commands.rend())
        call = std::find_if(commands.rbegin(), commands.rend(), [](const auto& c) { return !c.follows_bar; });
    if (call == commands.rend()) {
        after_ = text;
        return;
    }
    before_ = text.substr(0, call->begin);
    words_ = call->words;
    after_ = text.substr(call->end);
}

std::optional<std::size_t> ShellCall::find_program(const Strings& programs) const {
    for (std::size_t index = 0; index < words_.size(); ++index)
        if (!is_assignment(words_[index]) && contains(programs, base_name(words_[index].text))) return index;
    return std::nullopt;
}

std::optional<std::size_t> ShellCall::find_word(std::string_view text) const {
    for (std::size_t index = 0; index < words_.size(); ++index)
        if (words_[index].text == text) return index;
    return std::nullopt;
}

std::optional<std::size_t> ShellCall::find_prefix(std::string_view prefix) const {
    for (std::size_t index = words_.size(); index-- > 0;)
        if (starts_with(words_[index].text, prefix)) return index;
    return std::nullopt;
}

void ShellCall::add(const Strings& arguments) {
    for (const std::string& argument : arguments) words_.push_back({shell_quote(argument), argument});
}

void ShellCall::add_raw(std::string raw) {
    words_.push_back({.raw = std::move(raw)});
}

std::vector<Word> ShellCall::cut(std::size_t start, std::size_t count) {
    const auto first = words_.begin() + static_cast<std::ptrdiff_t>(start);
    const auto last = first + static_cast<std::ptrdiff_t>(std::min(count, words_.size() - start));
    std::vector<Word> removed(first, last);
    words_.erase(first, last);
    return removed;
}

void ShellCall::extend(std::size_t index, std::string_view text) {
    words_[index].raw += shell_quote(text);
    words_[index].text += text;
}

void ShellCall::extend_variable(const std::string& name, std::string_view separator, std::string_view text) {
    if (const auto index = find_prefix(name + "=")) return extend(*index, std::string(separator).append(text));
    const std::string inherited = "\"${" + name + ":+$" + name + std::string(separator) + "}\"";
    words_.insert(words_.begin(), {name + "=" + inherited + shell_quote(text), name + "=" + std::string(text)});
}

std::string ShellCall::text() const {
    Strings raws;
    for (const Word& word : words_) raws.push_back(word.raw);
    return before_ + join(raws, " ") + after_;
}

}  // namespace blocksmith::suites
