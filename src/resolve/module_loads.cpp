// What installed modules load. In a hierarchy they use short names, whose meaning depends on the levels that are open.

#include "lmod/statements.hpp"
#include "resolve/level_index.hpp"
#include "resolve/module_tree.hpp"
#include "resolve/naming.hpp"
#include "system/lists.hpp"

#include <set>

namespace blocksmith::resolve {
namespace {

lmod::Statements statements_of(const ModuleTree& tree, const std::string& module) {
    const std::string file = tree.file_of(module);
    return file.empty() ? lmod::Statements() : lmod::read_statements(file);
}

/// The module, or else its hidden twin. Empty if there is neither.
std::string installed(const ModuleTree& tree, const std::string& level, const std::string& name,
                      const std::string& version) {
    for (const char* slash : {"/", "/."}) {
        if (std::string module = join_path(level, join({name, version}, slash)); tree.exists(module)) return module;
    }
    return {};
}

Strings compiler_openers(const ModuleTree& tree, const std::string& name, const std::string& version) {
    // "GCC-CUDA/10.2.0-11.1.1": each of the two versions may hold dashes.
    for (std::size_t dash = version.find('-'); name.ends_with("-CUDA") && dash != std::string::npos;
         dash = version.find('-', dash + 1)) {
        const std::string compiler = name.substr(0, name.rfind('-')), own = version.substr(0, dash);
        std::string cuda = installed(tree, join({"Compiler", compiler, own}, "/"), "CUDA", version.substr(dash + 1));
        if (cuda.empty()) continue;
        Strings openers = compiler_openers(tree, compiler, own);
        openers.push_back(std::move(cuda));
        return openers;
    }
    for (const std::string& candidate : compilers_of_level(name)) {
        if (std::string module = installed(tree, core_level, candidate, version); !module.empty()) return {module};
    }
    return {};
}

/// Follows loads as Lmod would, as far as they can open levels.
class Walk {
public:
    explicit Walk(const ModuleTree& tree) : tree_(tree), levels_(tree.entry_levels()) {}

    void open(const std::string& level) {
        std::erase(levels_, level);
        levels_.insert(levels_.begin(), level);
    }

    void load(const std::string& module) {
        if (!loaded_.insert(module).second) return;
        const lmod::Statements statements = statements_of(tree_, module);
        const bool opens = !statements.module_paths.empty();
        if (opens || contains(tree_.entry_levels(), tree_.level_of(module))) load_all(statements.loads);
        for (const std::string& level : opens ? tree_.levels_opened_by(module) : Strings()) open(level);
    }

    /// Returns the full names. One that is in no open level stays as it is.
    Strings load_all(Strings names) {
        for (std::string& name : names) {
            for (const std::string& level : Strings(levels_)) {
                if (!tree_.exists(join_path(level, name))) continue;
                name = join_path(level, name);
                load(name);
                break;
            }
        }
        return names;
    }

private:
    const ModuleTree& tree_;
    Strings levels_;
    std::set<std::string> loaded_;
};

}  // namespace

Strings ModuleTree::openers_of(const std::string& module) const {
    if (level_index_) {
        Strings chain;
        for (std::string opener = level_index_->opener_of(level_of(module));
             !opener.empty() && opener != module && !contains(chain, opener);
             opener = level_index_->opener_of(level_of(opener)))
            chain.insert(chain.begin(), opener);
        return chain;
    }
    const Strings parts = split(level_of(module), '/');
    if (parts.size() < 3) return {};
    Strings openers = compiler_openers(*this, parts[1], parts[2]);
    if (parts.size() == 5) {
        // NVHPC is an MPI too, and lies in Core.
        std::string mpi = installed(*this, join({"Compiler", parts[1], parts[2]}, "/"), parts[3], parts[4]);
        if (mpi.empty()) mpi = installed(*this, core_level, parts[3], parts[4]);
        if (!mpi.empty()) openers.push_back(std::move(mpi));
    }
    return openers;
}

Strings ModuleTree::loads_of(const std::string& module) const {
    return full_names(module, statements_of(*this, module).loads);
}

Strings ModuleTree::sure_loads_of(const std::string& module) const {
    return full_names(module, statements_of(*this, module).sure_loads);
}

Strings ModuleTree::full_names(const std::string& module, Strings names) const {
    if (level_of(module).empty()) return names;
    Walk walk(*this);
    Strings loads = openers_of(module);
    for (const std::string& opener : loads) walk.load(opener);
    walk.open(level_of(module));
    std::erase_if(loads, [&](const std::string& opener) { return level_index_ && level_index_->has_rival(opener); });
    for (std::string& name : walk.load_all(std::move(names))) add_once(loads, std::move(name));
    return loads;
}

Strings ModuleTree::levels_opened_by(const std::string& module) const {
    Strings levels;
    for (const std::string& path : statements_of(*this, module).module_paths) {
        if (std::string level = level_index_ ? level_index_->level_at(path) : level_at_end(path); !level.empty())
            levels.push_back(std::move(level));
    }
    return levels;
}

}  // namespace blocksmith::resolve
