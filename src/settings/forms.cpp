#include "settings/forms.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith {

const char* unmet_form(std::string_view name, std::string_view text) {
    if (name.starts_with("subdir-") || name == "suffix-modules-path") {
        if (text.starts_with('/') || contains(split(text, '/'), "..")) return "a relative path without ..";
    } else if (name == "umask") {
        if (text.size() == 4 && text[0] == '0') text.remove_prefix(1);
        const bool is_mask = text.size() == 3 && text.find_first_not_of("01234567") == std::string_view::npos;
        if (!text.empty() && !(is_mask && text[0] == '0')) return "three octal digits that start with 0, such as 022";
    } else if (name == "detect-loaded-modules") {
        if (!contains(Strings{"error", "warn", "ignore", "purge", "unload"}, text))
            return "error, warn, ignore, purge or unload";
    }
    return nullptr;
}

}  // namespace blocksmith
