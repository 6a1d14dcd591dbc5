#pragma once

#include "recipe/dependencies.hpp"
#include "system/error.hpp"

#include <memory>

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

/// A module naming scheme.
class Naming {
public:
    virtual ~Naming() = default;
    /// The path of the module file under modules/all, without its extension.
    virtual std::string module_of(const Identity& identity) const = 0;
};

/// name/version-toolchain-suffix, as EasyBuild names modules by default.
std::shared_ptr<const Naming> flat_naming();

}  // namespace blocksmith::resolve
