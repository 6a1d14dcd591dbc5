#include "resolve/levels.hpp"

#include "recipe/parameters.hpp"
#include "system/files.hpp"
#include "system/lists.hpp"

#include <algorithm>
#include <set>

namespace blocksmith::resolve {
namespace {

std::string level_name_of(const std::string& compiler) {
    for (const char* name : {"intel", "xlcxlf"}) {
        if (contains(compilers_of_level(name), compiler)) return name;
    }
    return compiler;
}

/// Two compilers that make one level: "GCC/10.2.0" and "CUDA/11.1.1" give "GCC-CUDA/10.2.0-11.1.1".
std::string combined(const std::string& first, const std::string& second) {
    return parent_path(first) + "-" + parent_path(second) + "/" + base_name(first) + "-" + base_name(second);
}

bool takes_cuda(const std::string& compiler) {
    return compiler.starts_with("GCC/") || compiler.starts_with("intel/");
}

/// Finds the toolchain's members that open its level.
class Openers {
public:
    Openers(const toolchain::Definition& definition, const toolchain::Parts& parts, const Dependency& toolchain,
            Dependencies components)
        : parts_(parts), names_(definition.parts), members_(std::move(components)) {
        members_.insert(members_.begin(), toolchain);
        for (const toolchain::Definition::Variant& variant : definition.variants) {
            if (find(variant.component)) names_ = variant.parts;
        }
    }

    /// "GCC/12.3.0", or a name for several such as "GCC-CUDA/10.2.0-11.1.1". Empty if there is none.
    std::string take_compilers() {
        std::string compiler = take_role(toolchain::Role::compiler);
        if (compiler.empty()) return {};
        for (const char* twin : {"ifort", "xlf"}) take(twin);
        if (const std::string clang = compiler.starts_with("GCC/") ? take("Clang") : ""; !clang.empty())
            compiler = combined(clang, compiler);
        const std::string cuda = takes_cuda(compiler) ? take_role(toolchain::Role::cuda) : "";
        return cuda.empty() ? compiler : combined(compiler, cuda);
    }

    std::string family_of(toolchain::Role role) const {
        const auto part = std::ranges::find(names_, role, [&](const auto& name) { return parts_.get(name).role; });
        return part == names_.end() ? "" : parts_.get(*part).family;
    }

    /// "NAME/VERSION" of the member with that role, which is then among the openers. Empty if there is none.
    std::string take_role(toolchain::Role role) {
        for (const std::string& part : names_) {
            if (parts_.get(part).role != role) continue;
            Strings software = parts_.get(part).software;
            // GCC stands on GCCcore, and has a level of its own.
            std::stable_partition(software.begin(), software.end(), [](const auto& name) { return name != "GCCcore"; });
            for (const std::string& name : software) {
                if (std::string found = take(name); !found.empty()) return found;
            }
        }
        return {};
    }

    std::string take(const std::string& name) {
        const Dependency* member = find(name);
        if (!member) return {};
        taken.push_back(*member);
        return level_name_of(name) + "/" + member->version + member->versionsuffix;
    }

    Dependencies taken;

private:
    const Dependency* find(const std::string& name) const {
        const auto found = std::ranges::find_if(
            members_, [&](const Dependency& member) { return !member.external && member.name == name; });
        return found == members_.end() ? nullptr : &*found;
    }

    const toolchain::Parts& parts_;
    Strings names_;
    Dependencies members_;
};

/// All that some modules load and open. An installed module speaks for itself; for another, its recipe does.
class Closure {
public:
    explicit Closure(const Resolver& resolver) : resolver_(resolver) {}

    void add(const Dependency& dependency) {
        if (dependency.filtered || !seen_.insert(dependency.module).second) return;
        const ModuleTree& tree = resolver_.modules();
        if (tree.exists(dependency.module)) {
            names.insert(dependency.short_name());
            for (std::string& level : tree.levels_opened_by(dependency.module)) levels.insert(std::move(level));
            for (const std::string& module : tree.loads_of(dependency.module))
                add({.module = module, .level = tree.level_of(module)});
            return;
        }
        std::shared_ptr<const Package> package;
        // The plan reports a recipe that cannot be read.
        if (!dependency.file.empty()) catch_error([&] { package = resolver_.package_of(dependency); });
        names.insert(package ? package->short_name() : dependency.short_name());
        is_complete = is_complete && (package || dependency.external || dependency.level.empty());
        if (!package) return;
        levels.insert(package->placement.opened_levels.begin(), package->placement.opened_levels.end());
        for (const Dependencies* list : {&package->components, &package->dependencies}) {
            for (const Dependency& below : *list) add(below);
        }
        names.insert(package->implied.begin(), package->implied.end());
    }

    std::set<std::string> names;
    std::set<std::string> levels;
    bool is_complete = true;

private:
    const Resolver& resolver_;
    std::set<std::string> seen_;
};

}  // namespace

std::string level_without_compiler(const recipe::ToolchainName& toolchain) {
    return "Toolchain/" + toolchain.name + "/" + toolchain.version;
}

Level level_of_toolchain(const Resolver& resolver, const toolchain::Parts& parts, const Dependency& toolchain,
                         const Dependencies& components, Findings& findings) {
    Openers openers(resolver.definitions().require(toolchain.name), parts, toolchain, components);
    Level level{.compiler = openers.take_compilers()};
    if (level.compiler.empty()) {
        openers.take(toolchain.name);
        level.path = level_without_compiler({toolchain.name, toolchain.version});
    } else {
        const std::string mpi = openers.take_role(toolchain::Role::mpi);
        level.path = mpi.empty() ? "Compiler/" + level.compiler : "MPI/" + level.compiler + "/" + mpi;
    }

    Closure closure(resolver);
    for (const Dependency& opener : openers.taken) closure.add(opener);
    level.implied = {closure.names.begin(), closure.names.end()};
    if (closure.is_complete && !closure.levels.contains(level.path)) {
        findings.push_back({Severity::warning, "closed-level",
                            "no module of " + toolchain.name + "/" + toolchain.version + " adds " + level.path +
                                " to MODULEPATH, so users will not find this one; a compiler needs the moduleclass "
                                "'compiler', and an MPI library 'mpi'"});
    }
    return level;
}

Toolset toolset_of(const Resolver& resolver, const toolchain::Parts& parts, const Dependency& toolchain,
                   const Dependencies& components) {
    // A toolchain's version includes the suffix, which only its recipe tells apart.
    Dependency itself = toolchain;
    if (!toolchain.file.empty()) {
        catch_error([&] {
            const auto package = resolver.package_of(toolchain);
            itself.version = package->version;
            itself.versionsuffix = package->versionsuffix;
        });
    }
    Openers openers(resolver.definitions().require(toolchain.name), parts, itself, components);
    Toolset toolset{.compiler_family = openers.family_of(toolchain::Role::compiler),
                    .mpi_family = openers.family_of(toolchain::Role::mpi)};
    openers.take_compilers();
    for (Dependency compiler : openers.taken) {
        compiler.filtered = false;
        // EasyBuild's schemes know it only as its two halves.
        for (const std::string& name : compiler.name == "iccifort" ? Strings{"icc", "ifort"} : Strings{compiler.name}) {
            compiler.name = name;
            toolset.compilers.push_back(compiler);
        }
    }
    if (!openers.take_role(toolchain::Role::mpi).empty()) toolset.mpi.emplace(openers.taken.back()).filtered = false;
    return toolset;
}

WayToLevel find_way_to_level(const Resolver& resolver, const Package& package) {
    Dependencies members = package.components;
    if (package.toolchain_module) members.insert(members.begin(), *package.toolchain_module);
    const auto is_entry = [&](const std::string& level) {
        return level.empty() || contains(package.placement.entry_levels, level);
    };
    std::string level = package.placement.level;
    const auto opens_it = [&](const Dependency& member) {
        if (member.external || member.filtered) return false;
        if (member.file.empty()) return contains(resolver.modules().levels_opened_by(member.module), level);
        const Identity identity{member.name, member.version, "", member.versionsuffix, member.toolchain, member.hidden};
        return contains(resolver.naming_of(identity).placement.opened_levels, level);
    };
    Closure closure(resolver);
    while (!is_entry(level)) {
        const auto opener = std::ranges::find_if(members, opens_it);
        if (opener == members.end()) break;
        closure.add(*opener);
        level = opener->level;
        members.erase(opener);
    }
    return {{closure.names.begin(), closure.names.end()}, is_entry(level) || level != package.placement.level};
}

std::string level_opened_by(const Package& package, const std::string& version, const Level& own) {
    const Dict& parameters = package.recipe.parameters;
    if (!recipe::value_or_default(parameters, "include_modpath_extensions").truthy()) return {};
    const Value module_class = recipe::value_or_default(parameters, "moduleclass");
    const std::string self = level_name_of(package.name) + "/" + version;
    const auto needs = [&](const std::string& what) {
        return Error::input(
            "in a hierarchy " + package.name + " needs a toolchain with " + what +
            ", to name the directory that it adds to MODULEPATH; with include_modpath_extensions = false it adds none");
    };

    if (module_class == "compiler" || (package.name == "CUDA" && !package.toolchain.is_system())) {
        const std::string base = replace_all(own.compiler, "GCCcore/", "GCC/");
        if (package.name == "CUDA" && !takes_cuda(base)) throw needs("GCC or Intel's compilers");
        if (package.name == "Clang" && !base.starts_with("GCC/")) throw needs("GCC");
        return "Compiler/" + (package.name == "CUDA"    ? combined(base, self)
                              : package.name == "Clang" ? combined(self, base)
                                                        : self);
    }
    if (module_class == "mpi") {
        if (own.compiler.empty()) throw needs("a compiler");
        return "MPI/" + own.compiler + "/" + self;
    }
    const bool is_cray = package.name.starts_with("Cray") || package.name.starts_with("cpe");
    return module_class == "toolchain" && is_cray && own.compiler.empty()
               ? level_without_compiler({package.name, package.version})
               : "";
}

}  // namespace blocksmith::resolve
