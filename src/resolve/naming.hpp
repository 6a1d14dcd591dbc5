#pragma once

#include "recipe/dependencies.hpp"
#include "system/error.hpp"

namespace blocksmith::resolve {

/// What the names of a package's recipe, folder and module follow from.
struct Identity {
    std::string name;
    std::string version;
    std::string versionprefix;
    std::string versionsuffix;
    recipe::ToolchainName toolchain;
    bool hidden = false;

    /// "1.2.13-GCCcore-12.3.0", with the prefix and suffix.
    std::string full_version() const;
    /// The same under every naming scheme.
    std::string install_subdir() const { return name + "/" + full_version(); }
};

/// Throws an input error unless the name and the full version are each one plain folder name.
void check_identity(const Identity& identity, const Position& position);
/// The same for each part of the name of a module that someone else installed.
void check_module_name(std::string_view module, const Position& position);

/// The values of `moduleclass`, without those that a site adds.
Strings module_classes();

/// `site` is any that runs in Python.
enum class Scheme { flat, hierarchical, site };
/// By EasyBuild's names.
Scheme scheme_named(const std::string& name);

/// A module's full name is the path of its file under modules/all, without the extension. In a hierarchy it starts
/// with a level, such as "Compiler/GCC/12.3.0", and users load it by the rest. With no `level`, the name is flat.
std::string module_name(const Identity& identity, const std::string& level);

constexpr const char* core_level = "Core";
/// By the shape that HierarchicalMNS gives a name; empty for any other.
std::string level_of(std::string_view module);
/// What is left without the level: "zlib/1.2.13".
std::string short_name(std::string_view module);
/// The same where the level is known.
inline std::string without_level(const std::string& module, const std::string& level) {
    return level.empty() ? module : module.substr(level.size() + 1);
}
/// The level below Core that a folder is, by the end of its path; or nothing.
std::string level_at_end(std::string_view folder);
/// The software whose modules open the levels "Compiler/NAME/...".
Strings compilers_of_level(const std::string& name);

}  // namespace blocksmith::resolve
