#include "lmod/modulerc.hpp"

#include "lmod/load.hpp"
#include "lmod/modulefile.hpp"
#include "lmod/statements.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

#include <sys/stat.h>

namespace blocksmith::lmod {
namespace {

/// One line's claim that some names stand for a module.
struct Aliases {
    std::string target;
    Strings names;
};

Aliases aliases_in(std::string_view line, bool lua, const std::string& family) {
    line = trim(line);
    const Strings alias = lua ? lua_arguments(line, "module_alias") : tcl_arguments(line, "module-alias");
    if (alias.size() == 2) return {alias[1], {alias[0]}};
    const Strings words = lua ? lua_arguments(line, "module_version") : tcl_arguments(line, "module-version");
    if (words.empty()) return {};
    // A version alone, "/11.0.2", is of the folder that holds the file.
    Aliases aliases{words[0].starts_with("/") ? family + words[0] : words[0], {}};
    for (std::size_t index = 1; index < words.size(); ++index)
        aliases.names.push_back(join_path(parent_path(aliases.target), words[index]));
    return aliases;
}

std::map<std::string, std::string> targets_in(const std::string& rc_file, const std::string& family) {
    std::map<std::string, std::string> targets;
    for (const std::string& line : split(try_read_file(rc_file).value_or(""), '\n')) {
        const Aliases aliases = aliases_in(line, rc_file.ends_with(".lua"), family);
        for (const std::string& name : aliases.names) targets[name] = aliases.target;
    }
    return targets;
}

std::string tcl_word(const std::string& text) {
    std::string word;
    for (const char c : text) word += (contains("\\$[]{}\";", std::string(1, c)) ? "\\" : "") + std::string(1, c);
    return word;
}

std::string statement(bool lua, const std::string& module, const std::string& target) {
    if (lua) return alias_statement(module, target);
    return "module-version " + tcl_word(target) + " " + tcl_word(base_name(module)) + "\n";
}

/// `stem`.lua if that exists.
std::string lua_or_tcl(const std::string& stem) {
    return is_file(stem + ".lua") ? stem + ".lua" : stem;
}

std::string system_rc_files(const Environment& environment) {
    for (const char* name : {"LMOD_MODULERCFILE", "MODULERCFILE"}) {
        if (environment.contains(name)) return value_of(environment, name);
    }
    std::string root = value_of(environment, "LMOD_ROOT");
    if (root.empty() && catch_error([&] { root = absolute_path(parent_path(find_lmod(environment)) + "/../.."); }))
        return "";
    return lua_or_tcl(root + "/etc/rc");
}

}  // namespace

std::string alias_target(const std::string& rc_file, const std::string& module) {
    return targets_in(rc_file, parent_path(module))[module];
}

std::map<std::string, std::string> aliases_of(const std::string& rc_file) {
    return targets_in(rc_file, base_name(parent_path(rc_file)));
}

std::map<std::string, std::string> site_aliases(const Environment& environment) {
    // An earlier file wins.
    std::map<std::string, std::string> targets = aliases_of(lua_or_tcl(value_of(environment, "HOME") + "/.modulerc"));
    for (const std::string& place : split(system_rc_files(environment), ':')) {
        for (const std::string& file : is_directory(place) ? glob_paths(place, "*") : Strings{place})
            targets.merge(aliases_of(file));
    }
    return targets;
}

std::string alias_statement(const std::string& module, const std::string& target) {
    return "module_version(" + lua_quote(target) + ", " + lua_quote(base_name(module)) + ")\n";
}

std::string modulerc_in(const std::string& folder) {
    const std::string lua = join_path(folder, ".modulerc.lua"), tcl = join_path(folder, ".modulerc");
    return !is_file(lua) && is_file(tcl) ? tcl : lua;
}

void set_alias(const std::string& rc_file, const std::string& module, const std::string& target) {
    const bool lua = rc_file.ends_with(".lua");
    const std::string path = real_path(rc_file);
    struct stat status {};
    const bool exists = stat(path.c_str(), &status) == 0;
    Strings lines = exists ? split(read_file(path), '\n') : Strings();
    if (!lines.empty() && lines.back().empty()) lines.pop_back();

    std::string text;
    for (const std::string& line : lines) {
        const Aliases aliases = aliases_in(line, lua, parent_path(module));
        if (!contains(aliases.names, module)) {
            text += line + "\n";
            continue;
        }
        for (const std::string& other : aliases.names) {
            if (other != module) text += statement(lua, other, aliases.target);
        }
    }
    if (!target.empty()) text += statement(lua, module, target);
    if (text.empty()) return remove_tree(path);
    write_file_atomically(path, text);
    if (exists && chmod(path.c_str(), status.st_mode & 0777) != 0)
        throw Error::from_errno("change the mode of " + path, errno);
}

}  // namespace blocksmith::lmod
