#include "suites/shell_call.hpp"

#include "system/environment.hpp"
#include "system/files.hpp"

#include <blocksmith/shell.hpp>

#include <algorithm>

namespace blocksmith::suites {
namespace {

struct SimpleCommand {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<Word> words;
    bool follows_bar = false;
};

void add_word(SimpleCommand& command, std::string_view raw, std::size_t begin) {
    static const Strings keywords{"{", "}", "!", "if", "then", "elif", "else", "fi", "do", "done", "esac", "time"};
    if (command.words.empty()) {
        if (contains(keywords, raw)) return;
        command.begin = begin;
    }
    command.end = begin + raw.size();
    command.words.push_back({std::string(raw), scan_shell(raw).unquoted});
}

std::vector<SimpleCommand> simple_commands(std::string_view text) {
    std::string bare = scan_shell(text).bare;
    for (const char* redirection : {"&>", ">&", "<&"}) bare = replace_all(bare, redirection, "__");
    std::vector<SimpleCommand> found(1);
    for (std::size_t at = 0; at < bare.size(); ++at) {
        const std::size_t end = std::min(bare.find_first_of(" \t\n;|&()", at), bare.size());
        if (end > at) add_word(found.back(), text.substr(at, end - at), at);
        at = end;
        if (at == bare.size() || bare[at] == ' ' || bare[at] == '\t') continue;
        if (!found.back().words.empty()) found.emplace_back();
        if (bare[at] == '|') found.back().follows_bar = true;
    }
    if (found.back().words.empty()) found.pop_back();
    return found;
}

bool is_assignment(const Word& word) {
    return contains(word.raw, "=") && is_variable_name(word.raw.substr(0, word.raw.find('=')));
}

bool starts_program(const SimpleCommand& command, const Strings& programs) {
    const auto& words = command.words;
    const auto first = std::ranges::find_if_not(words, is_assignment);
    if (first != words.end() && contains(programs, base_name(first->text))) return true;
    return std::adjacent_find(first, words.end(), [&](const Word& option, const Word& module) {
               return option.text == "-m" && contains(programs, module.text);
           }) != words.end();
}

}  // namespace

ShellCall::ShellCall(std::string_view text, const Strings& programs) {
    const std::vector<SimpleCommand> commands = simple_commands(text);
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

std::string ShellCall::text_into(const std::string& file) const {
    ShellCall call = *this;
    call.add_raw("> " + shell_quote(file));
    return call.text();
}

}  // namespace blocksmith::suites
