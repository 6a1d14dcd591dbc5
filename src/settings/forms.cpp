#include "settings/forms.hpp"

#include "system/error.hpp"

namespace blocksmith {
namespace {

struct Choice {
    std::string_view setting;
    std::string_view words;
    /// EasyBuild has further values, which a site's files may hold. Only a slip is refused at once; the rest is left
    /// to the work that needs the setting, so that `config` and other commands still run.
    bool is_open = false;
};

constexpr Choice choices[] = {
    {"color", "auto always never"},
    {"detect-loaded-modules", "error warn ignore purge unload"},
    {"module-naming-scheme", "EasyBuildMNS HierarchicalMNS", true},
    {"default-opt-level", "noopt lowopt defaultopt opt", true},
    {"search-path-cpp-headers", "flags cpath include_paths", true},
    {"search-path-linker", "flags library_path", true},
    {"job-deps-type", "abort_on_error always_run", true},
    {"forge", "github gitlab", true},
};

const Choice* find_choice(std::string_view name) {
    for (const Choice& choice : choices) {
        if (choice.setting == name) return &choice;
    }
    return nullptr;
}

}  // namespace

Strings choices_of(std::string_view name) {
    const Choice* choice = find_choice(name);
    return choice ? split_words(choice->words) : Strings();
}

std::string alternatives_text(Strings words) {
    if (words.size() < 2) return join(words, "");
    const std::string last = words.back();
    words.pop_back();
    return join(words, ", ") + " or " + last;
}

std::string unmet_form(std::string_view name, std::string_view text) {
    if (name.starts_with("subdir-") || name == "suffix-modules-path") {
        if (text.starts_with('/') || contains(split(text, '/'), "..")) return "a relative path without ..";
    } else if (name == "umask") {
        if (text.size() == 4 && text[0] == '0') text.remove_prefix(1);
        const bool is_mask = text.size() == 3 && text.find_first_not_of("01234567") == std::string_view::npos;
        if (!text.empty() && !(is_mask && text[0] == '0')) return "three octal digits that start with 0, such as 022";
    } else if (name == "wait-on-lock-limit") {
        if (parse_integer(text).value_or(-2) < -1) return "a number of seconds, or -1";
    } else if (const Choice* choice = find_choice(name)) {
        const Strings words = split_words(choice->words);
        if (!contains(words, text) && (!choice->is_open || !nearest_names(text, words, 1).empty()))
            return alternatives_text(words);
    }
    return {};
}

}  // namespace blocksmith
