#include "engine/actions/shebang.hpp"

#include "system/pattern.hpp"

namespace blocksmith::engine {
namespace {

// The kernel hands an interpreter the rest of the line as one word, in which env -S would see a syntax of its own.
std::string quoted_for_env(const std::string& options) {
    if (options.find_first_of("\\'\"$#") == std::string::npos) return options;
    return "'" + replace_all(replace_all(options, "\\", "\\\\"), "'", "\\'") + "'";
}

}  // namespace

std::string with_shebang(const std::string& script, const std::string& language, const std::string& env) {
    if (!script.starts_with("#!")) return "#!" + env + " " + language + "\n" + script;
    const Pattern shebang(R"(\A#![ \t]*(?:(?:\S*/)?env((?:[ \t]+(?:-u[ \t]+\w+|-\S+|\w+=\S*))*)[ \t]+)?(?:\S*/)?)" +
                          Pattern::escape(language) + R"([^\s/]*(?=\s|\z)([^\n]*))");
    const std::optional<Match> line = shebang.search(script);
    if (!line) return script;

    Strings before = split_words((*line)[1]);
    const bool was_split = std::erase(before, "-S") > 0;
    const std::string given(trim((*line)[2])), options = was_split ? given : quoted_for_env(given);
    const bool needs_splitting = (!before.empty() || !options.empty()) && !contains(split_words(env), "-S");
    return join_words({"#!" + env, needs_splitting ? "-S" : "", join(before, " "), language, options}) +
           script.substr(line->end);
}

}  // namespace blocksmith::engine
