#include "settings/forms.hpp"

#include "system/error.hpp"

#include <algorithm>

namespace blocksmith {
namespace {

struct Choice {
    SettingKey key;
    std::string_view words;
    /// EasyBuild has further values, which a site's files may hold. Only a slip is refused at once; the rest is left
    /// to the work that needs the setting, so that `config` and other commands still run.
    bool is_open = false;
};

constexpr Choice choices[] = {
    {setting::color, "auto always never"},
    {setting::detect_loaded_modules, "error warn ignore purge unload"},
    {setting::module_search_path_headers, "cpath include_paths"},
    {setting::prefer_python_search_path, "PYTHONPATH EBPYTHONPREFIXES"},
    {setting::repository, "FileRepository GitRepository HgRepository SvnRepository"},
    {setting::default_opt_level, "noopt lowopt defaultopt opt", true},
    {setting::search_path_cpp_headers, "flags cpath include_paths", true},
    {setting::search_path_linker, "flags library_path", true},
    {setting::job_deps_type, "abort_on_error always_run", true},
    {setting::forge, "github gitlab", true},
};

const Choice* find_choice(SettingKey key) {
    const Choice* found = std::ranges::find(choices, key, &Choice::key);
    return found == std::end(choices) ? nullptr : found;
}

}  // namespace

Strings choices_of(SettingKey key) {
    const Choice* choice = find_choice(key);
    return choice ? split_words(choice->words) : Strings();
}

std::string alternatives_text(Strings words) {
    if (words.size() < 2) return join(words, "");
    const std::string last = words.back();
    words.pop_back();
    return join(words, ", ") + " or " + last;
}

std::string unmet_form(SettingKey key, std::string_view text) {
    if (key == setting::subdir_software || key == setting::subdir_modules || key == setting::suffix_modules_path) {
        if (text.starts_with('/') || contains(split(text, '/'), "..")) return "a relative path without ..";
    } else if (key == setting::subdir_user_modules) {
        if (text.starts_with('/')) return "a path relative to a user's home";
    } else if (key == setting::umask) {
        if (text.size() == 4 && text[0] == '0') text.remove_prefix(1);
        const bool is_mask = text.size() == 3 && text.find_first_not_of("01234567") == std::string_view::npos;
        if (!text.empty() && !(is_mask && text[0] == '0')) return "three octal digits that start with 0, such as 022";
    } else if (key == setting::wait_on_lock_limit) {
        if (parse_integer(text).value_or(-2) < -1) return "a number of seconds, or -1";
    } else if (const Choice* choice = find_choice(key)) {
        const Strings words = split_words(choice->words);
        if (!contains(words, text) && (!choice->is_open || !nearest_names(text, words, 1).empty()))
            return alternatives_text(words);
    }
    return {};
}

}  // namespace blocksmith
