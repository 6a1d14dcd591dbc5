#include <blocksmith/text.hpp>

#include <algorithm>
#include <charconv>

namespace blocksmith {
namespace {

// find_first_of() and its kin would call memchr() for each sign.
bool is_white_space(char sign) {
    return sign == ' ' || (sign >= '\t' && sign <= '\r');
}

bool is_plain_for_shell(char sign) {
    return (sign >= 'a' && sign <= 'z') || (sign >= '@' && sign <= 'Z') || (sign >= '+' && sign <= ':') ||
           sign == '_' || sign == '%' || sign == '=';
}

std::string shift_letters(std::string_view text, char from, char to) {
    std::string shifted(text);
    for (char& letter : shifted) {
        if (letter >= from && letter < from + 26) letter = static_cast<char>(letter - from + to);
    }
    return shifted;
}

}  // namespace

bool starts_with(std::string_view text, std::string_view prefix) {
    return text.substr(0, prefix.size()) == prefix;
}

bool ends_with(std::string_view text, std::string_view suffix) {
    return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool contains(const Strings& texts, std::string_view text) {
    return std::find(texts.begin(), texts.end(), text) != texts.end();
}

std::string_view trim(std::string_view text) {
    while (!text.empty() && is_white_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_white_space(text.back())) text.remove_suffix(1);
    return text;
}

std::string to_lower(std::string_view text) {
    return shift_letters(text, 'A', 'a');
}
std::string to_upper(std::string_view text) {
    return shift_letters(text, 'a', 'A');
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    std::int64_t number = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
    return number;
}

Strings split(std::string_view text, char separator) {
    Strings fields;
    if (!text.empty()) fields.reserve(4);
    for (std::size_t from = 0; !text.empty() && from <= text.size();) {
        const std::size_t end = std::min(text.find(separator, from), text.size());
        fields.emplace_back(text.substr(from, end - from));
        from = end + 1;
    }
    return fields;
}

Strings split_words(std::string_view text) {
    Strings words;
    for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
        words.emplace_back(text.begin(), std::find_if(text.begin(), text.end(), is_white_space));
    }
    return words;
}

std::string join(const Strings& parts, std::string_view separator) {
    std::size_t size = 0;
    for (const std::string& part : parts) size += part.size() + separator.size();
    std::string text;
    text.reserve(size);
    for (const std::string& part : parts) {
        if (&part != parts.data()) text += separator;
        text += part;
    }
    return text;
}

std::string join_words(const Strings& parts) {
    std::string text;
    for (const std::string& part : parts) {
        const std::string_view word = trim(part);
        if (!word.empty() && !text.empty()) text += ' ';
        text += word;
    }
    return text;
}

std::string shell_quote(std::string_view word) {
    if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain_for_shell)) return std::string(word);
    return "'" + replace_all(word, "'", R"('\'')") + "'";
}

std::string join_path(std::string_view folder, std::string_view name) {
    if (folder.empty() || starts_with(name, "/")) return std::string(name);
    if (name.empty()) return std::string(folder);
    std::string path;
    path.reserve(folder.size() + 1 + name.size());
    path.append(folder).append(ends_with(folder, "/") ? "" : "/").append(name);
    return path;
}

bool matches_wildcard(std::string_view pattern, std::string_view text) {
    std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) return pattern == text;
    if (!starts_with(text, pattern.substr(0, star))) return false;
    text.remove_prefix(star);
    for (pattern.remove_prefix(star + 1); (star = pattern.find('*')) != std::string_view::npos;) {
        const std::size_t at = text.find(pattern.substr(0, star));
        if (at == std::string_view::npos) return false;
        text.remove_prefix(at + star);
        pattern.remove_prefix(star + 1);
    }
    return ends_with(text, pattern);
}

}  // namespace blocksmith
