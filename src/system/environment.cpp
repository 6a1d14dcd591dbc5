#include "system/environment.hpp"

#include "system/files.hpp"

#include <unistd.h>

namespace blocksmith {

Environment current_environment() {
    Environment environment;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view text = *entry;
        const std::size_t equals = text.find('=');
        if (equals != std::string_view::npos) environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    return environment;
}

std::string value_of(const Environment& environment, std::string_view name) {
    const auto found = environment.find(name);
    return found == environment.end() ? "" : found->second;
}

std::optional<std::string> find_program(const std::string& name, const Environment& environment) {
    for (const std::string& folder : contains(name, "/") ? Strings{""} : split(value_of(environment, "PATH"), ':')) {
        if (std::string path = join_path(folder, name); is_executable(path)) return path;
    }
    return std::nullopt;
}

bool is_variable_name(std::string_view name) {
    return !name.empty() && !contains("0123456789", name.substr(0, 1)) &&
           to_upper(name).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos;
}

}  // namespace blocksmith
