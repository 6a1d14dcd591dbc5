#include "build/locale.hpp"

#include <algorithm>

namespace blocksmith::build {

void use_english(Environment& environment, const Strings& kept) {
    for (auto& [name, value] : environment) {
        if (name != "LANG" && !name.starts_with("LC_")) continue;
        const std::string language = value.substr(0, value.find_first_of("_.@"));
        const auto names_it = [&variable = name](const std::string& pattern) {
            return matches_wildcard(pattern, variable);
        };
        if (contains(Strings{"", "C", "POSIX", "en"}, language) || std::any_of(kept.begin(), kept.end(), names_it))
            continue;
        value = "C.UTF-8";
    }
}

}  // namespace blocksmith::build
