#include "resolve/naming.hpp"

#include "system/files.hpp"

#include <blocksmith/json.hpp>
#include <blocksmith/text.hpp>

#include <algorithm>

namespace blocksmith::resolve {
namespace {

struct LevelKind {
    std::string_view name;
    std::size_t folders;
};
constexpr LevelKind level_kinds[] = {{"MPI", 5}, {"Compiler", 3}, {"Toolchain", 3}, {core_level, 1}};

/// Why `text` cannot be one folder of a module's name or of an install path; null if it can.
const char* folder_name_problem(std::string_view text) {
    if (text.empty()) return "it is empty";
    if (text == "." || text == ".." || contains(text, "/")) return "it could lead out of the prefix";
    if (text.size() > 250) return "it is too long for a file name";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) <= ' ' || c == '\x7f') return "it contains a space or a control character";
        if (c == ':') return "a colon would split it in search paths";
    }
    return nullptr;
}

[[noreturn]] void refuse(const char* what, std::string_view text, const char* problem, const Position& position) {
    throw Error::input(to_json(Value(text)) + " cannot be " + what + ": " + problem, position);
}

void check_own_name(const char* what, std::string_view text, const Position& position) {
    if (const char* problem = folder_name_problem(text)) refuse(what, text, problem, position);
    if (text.front() == '.') refuse(what, text, "a first dot marks a hidden module", position);
}

}  // namespace

std::string Identity::full_version() const {
    std::string text;
    text.reserve(versionprefix.size() + version.size() + toolchain.name.size() + toolchain.version.size() +
                 versionsuffix.size() + 2);
    text.append(versionprefix).append(version);
    if (!toolchain.is_system()) text.append("-").append(toolchain.name).append("-").append(toolchain.version);
    text.append(versionsuffix);
    return text;
}

void check_identity(const Identity& identity, const Position& position) {
    check_own_name("a package's name", identity.name, position);
    if (identity.name.front() == '-')
        refuse("a package's name", identity.name, "Lmod would take it for an option", position);
    if (identity.version.empty()) refuse("a version", identity.version, "it is empty", position);
    check_own_name("a version", identity.full_version(), position);
}

void check_module_name(std::string_view module, const Position& position) {
    if (module.empty()) refuse("a module's name", module, "it is empty", position);
    if (module.front() == '-') refuse("a module's name", module, "Lmod would take it for an option", position);
    for (const std::string& part : split(module, '/')) {
        if (const char* problem = folder_name_problem(part)) refuse("a module's name", module, problem, position);
    }
}

Strings module_classes() {
    return split_words(
        "base ai astro bio cae chem compiler data dataset debugger devel geo ide lang lib math mpi numlib perf phys "
        "quantum system toolchain tools vis");
}

Scheme scheme_named(const std::string& name) {
    if (name == "EasyBuildMNS") return Scheme::flat;
    return name == "HierarchicalMNS" ? Scheme::hierarchical : Scheme::site;
}

std::string module_name(const Identity& identity, const std::string& level) {
    const std::string start = identity.name + (identity.hidden ? "/." : "/");
    if (level.empty()) return start + identity.full_version();
    return level + "/" + start + identity.versionprefix + identity.version + identity.versionsuffix;
}

std::string level_of(std::string_view module) {
    const auto slashes = static_cast<std::size_t>(std::ranges::count(module, '/'));
    for (const LevelKind& kind : level_kinds) {
        if (slashes == kind.folders + 1 && module.substr(0, module.find('/')) == kind.name)
            return parent_path(parent_path(module));
    }
    return {};
}

std::string short_name(std::string_view module) {
    const std::string level = level_of(module);
    return std::string(module.substr(level.empty() ? 0 : level.size() + 1));
}

std::string level_at_end(std::string_view folder) {
    const Strings parts = split(folder, '/');
    for (const LevelKind& kind : level_kinds) {
        if (kind.name == core_level || parts.size() < kind.folders) continue;
        const Strings last(parts.end() - static_cast<std::ptrdiff_t>(kind.folders), parts.end());
        if (last.front() == kind.name) return join(last, "/");
    }
    return {};
}

Strings compilers_of_level(const std::string& name) {
    if (name == "intel") return {"intel-compilers", "iccifort", "icc", "ifort"};
    if (name == "xlcxlf") return {"xlc", "xlf"};
    return {name};
}

}  // namespace blocksmith::resolve
