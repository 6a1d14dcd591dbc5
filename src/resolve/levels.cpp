#include "resolve/levels.hpp"

#include "recipe/parameters.hpp"
#include "system/files.hpp"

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
    Openers(const toolchain::Definition& definition, const toolchain::Parts& parts, Dependencies members)
        : parts_(parts), names_(definition.parts), members_(std::move(members)) {
        for (const toolchain::Definition::Variant& variant : definition.variants) {
            if (find(variant.component)) names_ = variant.parts;
        }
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
            names.insert(short_name(dependency.module));
            for (std::string& level : tree.levels_opened_by(dependency.module)) levels.insert(std::move(level));
            for (const std::string& module : tree.loads_of(dependency.module)) add({.module = module});
            return;
        }
        std::shared_ptr<const Package> package;
        // The plan reports a recipe that cannot be read.
        if (!dependency.file.empty()) catch_error([&] { package = resolver_.package_of(dependency); });
        names.insert(short_name(package ? package->module : dependency.module));
        is_complete = is_complete && (package || dependency.external || level_of(dependency.module).empty());
        if (!package) return;
        levels.insert(package->opened_level);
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
    Dependencies members = components;
    members.insert(members.begin(), toolchain);
    Openers openers(resolver.definitions().require(toolchain.name), parts, std::move(members));
    Level level{.compiler = openers.take_role(toolchain::Role::compiler)};
    if (level.compiler.empty()) {
        openers.take(toolchain.name);
        level.path = level_without_compiler({toolchain.name, toolchain.version});
    } else {
        for (const char* twin : {"ifort", "xlf"}) openers.take(twin);
        if (const std::string clang = level.compiler.starts_with("GCC/") ? openers.take("Clang") : ""; !clang.empty())
            level.compiler = combined(clang, level.compiler);
        if (const std::string cuda = takes_cuda(level.compiler) ? openers.take_role(toolchain::Role::cuda) : "";
            !cuda.empty())
            level.compiler = combined(level.compiler, cuda);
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

std::string level_opened_by(const Package& package, const std::string& version, const Level& own) {
    const Dict& parameters = package.recipe.parameters;
    if (!recipe::value_or_default(parameters, "include_modpath_extensions").truthy()) return {};
    const Value module_class = recipe::value_or_default(parameters, "moduleclass");
    const std::string self = level_name_of(package.name) + "/" + version;
    const auto needs = [&](const std::string& what) {
        return Error::input("in a hierarchy " + package.name + " needs a toolchain with " + what +
                            ", to name the level that it opens; include_modpath_extensions = false opens none");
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
