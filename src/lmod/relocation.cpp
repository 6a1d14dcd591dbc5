#include "lmod/relocation.hpp"

#include "system/pattern.hpp"

#include <blocksmith/encoding.hpp>

#include <fmt/core.h>

namespace blocksmith::lmod {
namespace {

// Lmod keeps its state as Lua text in base64, cut into numbered variables.
constexpr const char* piece_count = "_ModuleTable_Sz_";
constexpr std::size_t piece_bytes = 512;

std::string piece_name(std::int64_t number) {
    return fmt::format("_ModuleTable{:03}_", number);
}

std::optional<std::string> take_table(Environment& environment) {
    std::string encoded;
    const std::int64_t count = parse_integer(value_of(environment, piece_count)).value_or(0);
    for (std::int64_t number = 1; number <= count; ++number) {
        encoded += value_of(environment, piece_name(number));
        environment.erase(piece_name(number));
    }
    return from_base64(encoded);
}

void put_table(Environment& environment, const std::string& encoded) {
    std::int64_t count = 0;
    for (std::size_t start = 0; start < encoded.size(); start += piece_bytes)
        environment[piece_name(++count)] = encoded.substr(start, piece_bytes);
    environment[piece_count] = std::to_string(count);
}

}  // namespace

std::optional<Environment> relocated(Environment loaded, const std::string& from, const std::string& to) {
    std::optional<std::string> table = take_table(loaded);
    if (!table || !contains(*table, '"' + from + '/') || to.find_first_of("\"\\\n") != std::string::npos)
        return std::nullopt;
    const Pattern listed("\"" + Pattern::escape(from) + "\",\\s*"), counted(Pattern::escape(from) + ":\\d+;");
    table = replace_all(replace_all(listed.replace_all(*table, ""), from + ":", ""), '"' + from + '/', '"' + to + '/');
    const std::string entry = from + ":", old_folder = from + "/", new_folder = to + "/";
    for (auto& [name, value] : loaded) {
        if (name == "MODULEPATH") value = replace_all(value, entry, "");
        if (name == "__LMOD_REF_COUNT_MODULEPATH") value = counted.replace_all(value, "");
        if (name == "_LMFILES_") value = replace_all(value, old_folder, new_folder);
        if (contains(value, from)) return std::nullopt;
    }
    const std::string encoded = to_base64(*table);
    // Lmod has other characters for these two digits, which a path with a tilde or an accent may need.
    if (contains(*table, from) || encoded.find_first_of("+/") != std::string::npos) return std::nullopt;
    put_table(loaded, encoded);
    return loaded;
}

}  // namespace blocksmith::lmod
