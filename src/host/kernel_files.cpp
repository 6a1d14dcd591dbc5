#include "host/kernel_files.hpp"

#include "system/files.hpp"

#include <charconv>

namespace blocksmith::host {

std::string read_attribute(const std::string& path) {
    return std::string(trim(try_read_file(path).value_or("")));
}

std::uint64_t number_after(std::string_view lines, std::string_view key) {
    for (const std::string& line : split(lines, '\n')) {
        if (!starts_with(line, key)) continue;
        const Strings words = split_words(line);
        if (words.size() < 2 || words[0] != key) continue;
        std::uint64_t number = 0;
        std::from_chars(words[1].data(), words[1].data() + words[1].size(), number);
        return number;
    }
    return 0;
}

}  // namespace blocksmith::host
