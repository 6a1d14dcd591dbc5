#pragma once

#include "system/environment.hpp"

#include <blocksmith/value.hpp>

namespace blocksmith::lmod {

struct SearchPath {
    std::string name;
    std::string path;  ///< under the root, unless absolute
    bool append = false;
    std::string delimiter = ":";
    bool unverified = false;  ///< the install does not exist yet, so this may turn out not to be needed

    bool operator==(const SearchPath&) const = default;
};

struct Variable {
    std::string name;
    std::string value;
    bool push = false;             ///< unloading restores the earlier value
    bool reads_variables = false;  ///< $NAME in the value is taken from the user's environment
};

struct Load {
    std::string module;
    Strings unless_loaded;  ///< other versions that will do
};

struct HelpSection {
    std::string title;
    std::string text;
};

/// What a module does, apart from its syntax.
struct Module {
    std::string family;  ///< its name without the version: it refuses to replace another of these; may be empty
    std::string root;
    std::string header;  ///< code that comes before all else
    std::vector<HelpSection> help;
    Strings whatis;
    Strings extensions;    ///< name/version
    Strings module_paths;  ///< added to MODULEPATH before the loads
    Strings trees;         ///< hierarchies in which loads name a module in full
    std::vector<Load> loads;
    Strings opened_paths;  ///< added after them: the levels of a hierarchy that it opens
    Strings user_homes;    ///< variables; under each, those of `user_paths` that exist are added last
    Strings user_paths;
    bool unloads_first = false;       ///< unload the dependencies before loading them
    bool keeps_dependencies = false;  ///< they stay loaded when this one is unloaded
    std::vector<SearchPath> paths;
    std::vector<Variable> variables;
    std::vector<Variable> aliases;
    Strings load_messages;
    Strings unload_messages;
    Strings lua;  ///< code, taken as it is
};

/// All text is quoted, so that it arrives byte for byte.
std::string to_lua(const Module& module);
/// A Lua string literal.
std::string lua_quote(std::string_view text);

/// What would go wrong in a user's shell, one sentence for each name or value, keyed by the variable's name.
Dict unsafe_settings(const Module& module);

/// The module's paths and variables, without its dependencies: what a later part of the same install builds with.
void apply(const Module& module, Environment& environment);

/// "GCCMINCORE" for "GCC-core": what follows EBROOT and EBVERSION.
std::string variable_suffix(std::string_view software);

/// The `root` that a Lua or Tcl module of ours or of EasyBuild's declares; empty if it has none.
std::string root_in_modulefile(std::string_view text);

}  // namespace blocksmith::lmod
