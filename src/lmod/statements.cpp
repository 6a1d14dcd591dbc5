#include "lmod/statements.hpp"

#include "system/files.hpp"
#include "system/pattern.hpp"

namespace blocksmith::lmod {
namespace {

/// Whether the line is a condition that only spares loading this module twice.
bool is_own_guard(const std::string& line, const std::string& module) {
    static const Pattern guard(
        R"re(\Aif (?:mode\(\) == "unload" or )?not[ (]*isloaded\("([^"]+)"[ )]*then\s*\z)re"
        R"re(|\Aif \{ (?:\[ module-info mode remove \] \|\| )?!\[ is-loaded (\S+) \] \} \{\s*\z)re");
    const std::optional<Match> match = guard.search(line);
    return match && (*match)[1] + (*match)[2] == module;
}

}  // namespace

Strings lua_arguments(std::string_view line, std::string_view command) {
    if (!line.starts_with(command)) return {};
    Strings arguments;
    line = trim(line.substr(command.size()));
    for (char separator = '('; line.starts_with(separator); separator = ',') {
        line = trim(line.substr(1));
        if (!line.starts_with('"') && !line.starts_with('\'')) return {};
        const std::size_t end = line.find(line.front(), 1);
        if (end == std::string_view::npos) return {};
        arguments.emplace_back(line.substr(1, end - 1));
        line = trim(line.substr(end + 1));
    }
    return line.starts_with(')') ? arguments : Strings();
}

Strings tcl_arguments(std::string_view line, std::string_view command) {
    if (!line.starts_with(command) || !line.substr(command.size()).starts_with(' ')) return {};
    if (line.find_first_of("$[{;") != std::string_view::npos) return {};
    return split_words(replace_all(line.substr(command.size()), "\"", ""));
}

Statements read_statements(const std::string& file) {
    return statements_in(try_read_file(file).value_or(""), file.ends_with(".lua"));
}

Statements statements_in(std::string_view text, bool lua) {
    const auto arguments = lua ? lua_arguments : tcl_arguments;
    const Strings loaders = lua ? Strings{"load", "depends_on", "always_load"}
                                : Strings{"module load", "module add", "depends-on", "always-load"};
    Statements found;
    const Strings lines = split(text, '\n');
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::string_view line = trim(lines[index]);
        for (const std::string& command : loaders) {
            for (std::string& name : arguments(line, command)) {
                // What is indented stands in a block.
                if (lines[index].starts_with(command) || (index > 0 && is_own_guard(lines[index - 1], name)))
                    found.sure_loads.push_back(name);
                if (!name.empty() && !contains(found.loads, name)) found.loads.push_back(std::move(name));
            }
        }
        const Strings change = arguments(line, lua ? "prepend_path" : "prepend-path");
        if (change.size() == 2 && change[0] == "MODULEPATH") found.module_paths.push_back(change[1]);
        for (std::string& path : lua ? Strings() : arguments(line, "module use"))
            found.module_paths.push_back(std::move(path));
    }
    return found;
}

}  // namespace blocksmith::lmod
