#include "resolve/module_tree.hpp"

#include "system/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace blocksmith::resolve {
namespace {

bool has_content(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

/// Lmod takes a file without .lua for a module only if it starts with this mark.
bool is_tcl_module(const std::string& path) {
    constexpr std::string_view mark = "#%Module";
    if (!has_content(path)) return false;
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, mark.size()> start{};
    return file && read(file.get(), start.data(), start.size()) == static_cast<ssize_t>(start.size()) &&
           std::string_view(start.data(), start.size()) == mark;
}

/// The arguments of a line `command("a", "b")`, if all are literals.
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

/// The same for `command a b`.
Strings tcl_arguments(std::string_view line, std::string_view command) {
    if (!line.starts_with(command) || !line.substr(command.size()).starts_with(' ')) return {};
    if (line.find_first_of("$[{;") != std::string_view::npos) return {};
    return split_words(replace_all(line.substr(command.size()), "\"", ""));
}

/// What a .modulerc makes `module` stand for, or nothing.
std::string alias_target(const std::string& rc_file, const std::string& module) {
    const bool lua = rc_file.ends_with(".lua");
    for (const std::string& whole : split(try_read_file(rc_file).value_or(""), '\n')) {
        const std::string_view line = trim(whole);
        const Strings alias = lua ? lua_arguments(line, "module_alias") : tcl_arguments(line, "module-alias");
        if (alias.size() == 2 && alias[0] == module) return alias[1];
        const Strings names = lua ? lua_arguments(line, "module_version") : tcl_arguments(line, "module-version");
        for (std::size_t index = 1; index < names.size(); ++index) {
            // A version alone, "/11.0.2", is of the folder that holds the file.
            std::string target = names[0].starts_with("/") ? parent_path(module) + names[0] : names[0];
            if (join_path(parent_path(target), names[index]) == module) return target;
        }
    }
    return {};
}

std::string plain_file_of(const Strings& roots, const std::string& module) {
    for (const std::string& root : roots) {
        std::string path = join_path(root, module);
        if (has_content(path + ".lua")) return path + ".lua";
        if (is_tcl_module(path)) return path;
    }
    return {};
}

}  // namespace

std::string ModuleTree::file_of(const std::string& module) const {
    // Most modules that are asked for are of packages that are not there at all.
    Strings roots;
    for (const std::string& root : roots_) {
        if (is_directory(parent_path(join_path(root, module)))) roots.push_back(root);
    }
    if (std::string file = plain_file_of(roots, module); !file.empty()) return file;
    for (const std::string& root : roots) {
        const std::string folder = parent_path(join_path(root, module));

        for (const std::string& place : {folder, root}) {
            for (const char* name : {".modulerc.lua", ".modulerc"}) {
                const std::string target = alias_target(join_path(place, name), module);
                if (!target.empty()) return plain_file_of(roots_, target);
            }
        }
    }
    return {};
}

bool ModuleTree::can_load(const std::string& module) const {
    if (exists(module)) return true;
    const auto any_module_in = [&](const std::string& folder, const std::string& start) {
        for (const std::string& name : list_directory(folder)) {
            if (name.starts_with(".") || !name.starts_with(start)) continue;
            const std::string path = join_path(folder, name);
            if (name.ends_with(".lua") ? has_content(path) : is_tcl_module(path) || is_directory(path)) return true;
        }
        return false;
    };
    for (const std::string& root : roots_) {
        const std::string path = join_path(root, module);
        if (any_module_in(path, "")) return true;
        if (contains(module, "/") && any_module_in(parent_path(path), base_name(path) + ".")) return true;
    }
    return false;
}

Strings ModuleTree::loads_of(const std::string& module) const {
    const std::string file = file_of(module);
    if (file.empty()) return {};
    const bool lua = file.ends_with(".lua");
    const Strings commands = lua ? Strings{"load", "depends_on", "always_load"}
                                 : Strings{"module load", "module add", "depends-on", "always-load"};
    Strings loads;
    for (const std::string& line : split(try_read_file(file).value_or(""), '\n')) {
        for (const std::string& command : commands) {
            for (std::string& name : lua ? lua_arguments(trim(line), command) : tcl_arguments(trim(line), command)) {
                if (!name.empty() && !contains(loads, name)) loads.push_back(std::move(name));
            }
        }
    }
    return loads;
}

}  // namespace blocksmith::resolve
