#include "lmod/modulefile.hpp"

#include "system/pattern.hpp"

#include <fmt/core.h>

namespace blocksmith::lmod {
namespace {

const Pattern& variable_reference() {
    static const Pattern pattern(R"(\$([A-Z_][A-Z0-9_]+))");
    return pattern;
}

// Long brackets keep help texts readable. Lua drops a line break right after the opening one.
std::string lua_text(std::string_view text) {
    if (contains(text, "\r")) return lua_quote(text);
    std::string level = "==";
    while (contains(std::string(text) + "]", "]" + level + "]")) level += '=';
    return fmt::format("[{0}[{1}{2}]{0}]", level, text.starts_with('\n') ? "\n" : "", text);
}

std::string lua_path(const std::string& path) {
    if (path.starts_with('/')) return lua_quote(path);
    return path.empty() ? "root" : "pathJoin(root, " + lua_quote(path) + ")";
}

std::string lua_value(const Variable& variable, const std::string& root) {
    if (variable.value == root) return "root";
    Strings parts;
    std::size_t done = 0;
    for (const Match& match :
         variable.reads_variables ? variable_reference().search_all(variable.value) : std::vector<Match>()) {
        if (match.begin > done) parts.push_back(lua_quote(variable.value.substr(done, match.begin - done)));
        parts.push_back(fmt::format(R"((os.getenv("{0}") or ""))", match[1]));
        done = match.end;
    }
    if (done < variable.value.size() || parts.empty()) parts.push_back(lua_quote(variable.value.substr(done)));
    return join(parts, " .. ");
}

std::string description(const Module& module) {
    std::string help;
    for (const auto& [title, text] : module.help) {
        help += fmt::format("\n{}\n{}\n{}\n\n", title, std::string(title.size(), '='), text);
    }
    std::string lua = "help(" + lua_text(help.substr(0, help.size() - 1)) + ")\n\n";
    for (const std::string& line : module.whatis) lua += "whatis(" + lua_text(line) + ")\n";
    return lua;
}

std::string load_statement(const Module& module, const Load& load) {
    const std::string name = lua_quote(load.module);
    Strings guards;
    for (const std::string& other : load.unless_loaded) guards.push_back("isloaded(" + lua_quote(other) + ")");
    if (module.keeps_dependencies) guards.push_back("isloaded(" + name + ")");
    const std::string statement = (module.keeps_dependencies ? "load(" : "depends_on(") + name + ")\n";
    return guards.empty() ? statement : "if not (" + join(guards, " or ") + ") then\n    " + statement + "end\n";
}

std::string dependencies(const Module& module) {
    std::string lua;
    for (const std::string& path : module.module_paths)
        lua += R"(prepend_path("MODULEPATH", )" + lua_quote(path) + ")\n";
    // `module spider` would list all of a hierarchy a second time.
    for (const std::string& tree : module.trees)
        lua += R"(if mode() ~= "spider" then append_path("MODULEPATH", )" + lua_quote(tree) + ") end\n";
    for (auto load = module.loads.rbegin(); module.unloads_first && load != module.loads.rend(); ++load) {
        lua += "unload(" + lua_quote(load->module) + ")\n";
    }
    for (const Load& load : module.loads) lua += load_statement(module, load);
    for (const std::string& path : module.opened_paths)
        lua += R"(prepend_path("MODULEPATH", )" + lua_quote(path) + ")\n";
    for (const std::string& home : module.user_homes) {
        for (const std::string& path : module.user_paths) {
            lua += fmt::format("if os.getenv({0}) and isDir({1}) then\n    prepend_path(\"MODULEPATH\", {1})\nend\n",
                               lua_quote(home),
                               fmt::format("pathJoin(os.getenv({}), {})", lua_quote(home), lua_quote(path)));
        }
    }
    return lua;
}

std::string search_paths(const Module& module) {
    std::string lua;
    for (const SearchPath& path : module.paths) {
        lua += fmt::format("{}_path({}, {}{}){}\n", path.append ? "append" : "prepend", lua_quote(path.name),
                           lua_path(path.path), path.delimiter == ":" ? "" : ", " + lua_quote(path.delimiter),
                           path.unverified ? " -- if the install has it" : "");
    }
    return lua;
}

std::string variables(const Module& module) {
    std::string lua;
    for (const Variable& variable : module.variables) {
        lua += fmt::format("{}({}, {})\n", variable.push ? "pushenv" : "setenv", lua_quote(variable.name),
                           lua_value(variable, module.root));
    }
    for (const Variable& alias : module.aliases)
        lua += fmt::format("set_alias({}, {})\n", lua_quote(alias.name), lua_quote(alias.value));
    return lua;
}

std::string messages(const char* mode, const Strings& texts) {
    std::string lua;
    for (const std::string& text : texts) {
        lua += fmt::format("if mode() == \"{}\" then\n    io.stderr:write({})\nend\n", mode,
                           lua_text(text.ends_with('\n') ? text : text + "\n"));
    }
    return lua;
}

}  // namespace

std::string lua_quote(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') quoted += '\\';
        quoted +=
            static_cast<unsigned char>(c) < 0x20 ? fmt::format("\\{:03}", static_cast<int>(c)) : std::string(1, c);
    }
    return quoted + "\"";
}

std::string to_lua(const Module& module) {
    Strings parts{module.header, description(module), "local root = " + lua_quote(module.root) + "\n",
                  module.family.empty() ? "" : "conflict(" + lua_quote(module.family) + ")\n"};
    if (!module.extensions.empty()) {
        parts.push_back("if convertToCanonical(LmodVersion()) >= convertToCanonical(\"8.2.8\") then\n    extensions(" +
                        lua_quote(join(module.extensions, ",")) + ")\nend\n");
    }
    parts.insert(parts.end(), {dependencies(module), search_paths(module), variables(module),
                               messages("load", module.load_messages), messages("unload", module.unload_messages)});
    for (const std::string& code : module.lua) parts.push_back(code.ends_with('\n') ? code : code + "\n");
    std::erase(parts, "");
    return join(parts, "\n");
}

Dict unsafe_settings(const Module& module) {
    Dict problems;
    const auto check = [&](const std::string& name, bool is_valid_name, const std::string& value) {
        if (!is_valid_name) problems.set(name, "'" + name + "' is not a name that a shell can set");
        if (value.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos) {
            problems.set(name, "the value of " + name +
                                   " contains a line break; Lmod would run the second line in the user's shell");
        }
    };
    for (const SearchPath& path : module.paths)
        check(path.name, is_variable_name(path.name), path.path + path.delimiter);
    for (const Variable& variable : module.variables)
        check(variable.name, is_variable_name(variable.name), variable.value);
    for (const std::string& path : module.module_paths) check("MODULEPATH", true, path);
    for (const Variable& alias : module.aliases) {
        check(alias.name, !contains(alias.name, "=") && shell_quote(alias.name) == alias.name, alias.value);
    }
    return problems;
}

void apply(const Module& module, Environment& environment) {
    for (const SearchPath& path : module.paths) {
        const std::string entry = join_path(module.root, path.path);
        std::string& value = environment[path.name];
        if (contains(path.delimiter + value + path.delimiter, path.delimiter + entry + path.delimiter)) continue;
        value =
            value.empty() ? entry : join(path.append ? Strings{value, entry} : Strings{entry, value}, path.delimiter);
    }
    for (const Variable& variable : module.variables) {
        const auto look_up = [&](const Match& match) { return value_of(environment, match[1]); };
        environment[variable.name] =
            variable.reads_variables ? variable_reference().replace_each(variable.value, look_up) : variable.value;
    }
}

std::string variable_suffix(std::string_view software) {
    std::string suffix = to_upper(replace_all(replace_all(software, "+", "plus"), "-", "min"));
    std::erase_if(suffix, [](char c) { return (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '_'; });
    return suffix;
}

std::string root_in_modulefile(std::string_view text) {
    static const Pattern declaration(R"re(^(?:local root =|set root)\s+"?([^"\\\r\n]+?)"?[ \t\r]*$)re");
    const auto match = declaration.search(text);
    return match ? (*match)[1] : "";
}

}  // namespace blocksmith::lmod
