#pragma once

#include "store/deprecation.hpp"

#include <blocksmith/value.hpp>

#include <map>
#include <mutex>

namespace blocksmith::tree {

/// A modulefile or an alias, whoever wrote it.
struct ModuleFile {
    std::string name;  ///< its path under its tree, without .lua: "zlib/1.3" or "Compiler/GCC/13.2.0/FFTW/3.3.10"
    std::string root;  ///< the install that it declares; may be empty
    bool is_ours = false;
    Strings loads;        ///< as it spells them
    Strings opens;        ///< the folders that it adds to MODULEPATH
    std::string rc_file;  ///< only for an alias: the file that has its line. It loads its target and nothing else
    std::optional<store::Deprecation> deprecation;
};

/// Which modulefile needs which, by their text alone: Lmod would take minutes over a large site.
class ModuleGraph {
public:
    /// A tree that lies within an earlier one is a level of it. `aliases` are those from outside the trees, and
    /// `entry_levels` those of a site's naming scheme.
    explicit ModuleGraph(const Strings& trees, std::map<std::string, std::string> aliases = {},
                         const Strings& entry_levels = {});

    /// By path. An alias has the one that its Lua file would have.
    const std::map<std::string, ModuleFile>& files() const { return files_; }
    /// The sorted paths of the files that this user may not read.
    const Strings& unreadable() const { return unreadable_; }
    /// The paths of the modules to load, in order, before this one can be seen. None in a flat tree.
    Strings gateways(const std::string& file) const;
    /// The paths of those that it loads itself, also through an alias, and of its nearest gateway.
    Strings needs(const std::string& file) const;
    /// The name by which Lmod knows it once its gateways are loaded.
    std::string short_name(const std::string& file) const;
    /// The folder on MODULEPATH under which it has that name.
    std::string level_of(const std::string& file) const;

private:
    /// On many threads, since a shared filesystem is slow to open files. `mutex` guards the members.
    void scan(const std::string& tree, const std::string& folder, std::mutex& mutex);
    void add_file(const std::string& path, const std::string& relative, std::mutex& mutex);
    void add_aliases(const std::string& tree, const std::string& folder);
    std::string find(const std::string& name, const Strings& levels) const;
    Strings follow(const std::string& file, Strings& levels, Strings& loaded) const;

    std::map<std::string, std::string> site_aliases_;
    std::map<std::string, ModuleFile> files_;
    Strings unreadable_;
    Strings open_levels_;
    std::map<std::string, std::string> openers_;  ///< a level, and the first module that opens it
};

}  // namespace blocksmith::tree
