#include "sources/patch_text.hpp"

#include "system/files.hpp"
#include "system/pattern.hpp"

#include <algorithm>

namespace blocksmith::sources {
namespace {

/// git and diff write unusual names as C strings.
std::string unescaped(std::string_view text) {
    static const Pattern escape(R"(\\(?:([0-7]{1,3})|(.)))");
    return escape.replace_each(text, [](const Match& match) {
        if (!match[1].empty()) return std::string(1, static_cast<char>(std::stoi(match[1], nullptr, 8)));
        const std::size_t known = std::string_view("abfnrtv").find(match[2]);
        return known == std::string_view::npos ? match[2] : std::string(1, "\a\b\f\n\r\t\v"[known]);
    });
}

void add_name(Strings& names, std::string_view text) {
    static const Pattern quoted(R"re(\A"((?:[^"\\]|\\.)*)")re");
    text = trim(text);
    if (text.empty() || text.starts_with("/dev/null")) return;
    if (const auto match = quoted.search(text)) return names.push_back(unescaped((*match)[1]));
    const std::string_view to_tab = trim(text.substr(0, text.find('\t')));
    names.emplace_back(to_tab);
    if (contains(to_tab, " ")) names.emplace_back(to_tab.substr(0, to_tab.find(' ')));
}

std::optional<int> first_level(const Strings& names, const std::function<bool(const std::string&)>& fits) {
    for (const std::string& name : names) {
        for (int level = 0; level <= std::ranges::count(name, '/'); ++level) {
            if (const auto path = strip_levels(name, level); path && fits(*path)) return level;
        }
    }
    return std::nullopt;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

/// The names of the next file, or the dashes that git puts before a diffstat or a signature.
bool is_between_files(std::string_view line, std::string_view rest) {
    if (line.starts_with("--- ") && rest.starts_with("+++ ")) return true;
    return line.starts_with("--") && trim(line).find_first_not_of('-') == std::string_view::npos;
}

}  // namespace

PatchNames names_in_patch(std::string_view text) {
    static const Pattern new_name(R"(^[ \t]*\+\+\+[ \t]+(.+)(?=(\n[ \t]*@@ -0,0 )?))");
    static const Pattern other_name(R"(^[ \t]*(?:---|\*\*\*|Index:)[ \t]+(?!\d+(?:,\d+)? [-*]{4})(.+))");
    static const Pattern git_names(R"(^diff --git ("(?:[^"\\]|\\.)*"|.+?(?= "?b/)|\S+) (.+))");
    PatchNames names;
    for (const Match& match : new_name.search_all(text)) {
        add_name(match[2].empty() ? names.changed : names.created, match[1]);
    }
    for (const Match& match : other_name.search_all(text)) add_name(names.others, match[1]);
    for (const Match& match : git_names.search_all(text)) {
        add_name(names.others, match[1]);
        add_name(names.others, match[2]);
    }
    // git adds an empty file without naming it in any other line.
    static const Pattern empty_file(R"(^diff --git \S+ (\S+)\r?\nnew file mode .*\nindex 0+\.\.e69de29)");
    for (const Match& match : empty_file.search_all(text)) add_name(names.created, match[1]);
    return names;
}

std::optional<std::string> strip_levels(std::string_view name, int level) {
    for (; level > 0; --level) {
        const std::size_t next = name.find_first_not_of('/', name.find('/'));
        if (next == std::string_view::npos) return std::nullopt;
        name.remove_prefix(next);
    }
    if (name.starts_with('/') || contains(split(name, '/'), "..")) return std::nullopt;
    return std::string(name);
}

std::optional<int> guess_level(const PatchNames& names, const std::string& folder) {
    const auto exists = [&](const std::string& path) { return is_file(join_path(folder, path)); };
    if (const auto level = first_level(names.changed, exists)) return level;
    // The name of a new file proves nothing: new/Makefile is not the Makefile at the top.
    Strings old_names;
    for (const std::string& name : names.others) {
        const auto is_namesake = [&](const std::string& created) { return base_name(created) == base_name(name); };
        if (std::ranges::none_of(names.created, is_namesake)) old_names.push_back(name);
    }
    if (const auto level = first_level(old_names, exists)) return level;
    if (names.created.empty()) return std::nullopt;

    const std::string& first = names.created.front();
    if (first.starts_with("b/")) return 1;
    const auto starts_in_folder = [&](const std::string& path) {
        return contains(path, "/") && is_directory(join_path(folder, path.substr(0, path.find('/'))));
    };
    return first_level(names.created, starts_in_folder).value_or(contains(first, "/") ? 1 : 0);
}

std::optional<std::size_t> first_line_beyond_hunk(std::string_view patch) {
    static const Pattern header(R"(\A@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@)");
    std::int64_t old_lines = 0;
    std::int64_t new_lines = 0;
    bool follows_hunk = false;
    for (std::size_t number = 1; !patch.empty(); ++number) {
        const std::string_view line = take_line(patch);
        // Mail programs and editors take the space from an empty line of context.
        const char mark = trim(line).empty() ? ' ' : line.front();
        if (mark == '\\') continue;
        if (const auto counts = mark == '@' ? header.search(line) : std::nullopt) {
            old_lines = parse_integer((*counts)[1]).value_or(1);
            new_lines = parse_integer((*counts)[2]).value_or(1);
            follows_hunk = true;
        } else if (old_lines > 0 || new_lines > 0) {
            old_lines -= mark == '+' ? 0 : 1;
            new_lines -= mark == '-' ? 0 : 1;
        } else if (follows_hunk && (mark == '+' || mark == '-') && !is_between_files(line, patch)) {
            return number;
        } else if (mark != ' ' && mark != '\t') {
            follows_hunk = false;
        }
    }
    return std::nullopt;
}

}  // namespace blocksmith::sources
