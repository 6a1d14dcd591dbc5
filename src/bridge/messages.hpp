#pragma once

// What Blocksmith and python/blocksmith_bridge say to each other. Both ship together, so this may change freely.

#include "recipe/dependencies.hpp"
#include "recipe/recipe.hpp"
#include "system/environment.hpp"

namespace blocksmith::bridge {

/// In the order in which they were made. No value unsets.
using Assignments = std::vector<std::pair<std::string, std::optional<std::string>>>;

struct Load {
    static constexpr std::string_view tag = "load";
    std::string file, memory_file;
    bool dry = false;
    bool ends_run = false;         ///< it has to outlast an interruption, for cancel_hook
    Dict defaults, classic_names;  ///< of the core parameters
    BLOCKSMITH_FIELDS(file, memory_file, dry, defaults, classic_names)
};

/// The calls that follow are about this package.
struct BeginPackage {
    static constexpr std::string_view tag = "begin_package";
    std::string file, attributes;
    BLOCKSMITH_FIELDS(file, attributes)
};

struct ListedPackage {
    recipe::Recipe recipe;
    std::string module, short_module, attributes;
    bool hidden = false, success = false;
    BLOCKSMITH_FIELDS(recipe, module, short_module, attributes, hidden, success)
};

struct Call {
    static constexpr std::string_view tag = "call";
    std::string hook;  ///< without "_hook"
    bool dry = false;
    std::string part;                     ///< "component 0" or "extension 3"; empty if it is about the package
    bool recalls = false, keeps = false;  ///< the file's global variables, from and for the run's other processes
    std::optional<Environment> environment;
    std::string directory;
    std::optional<recipe::Recipe> recipe;  ///< for parse
    std::vector<ListedPackage> packages;   ///< for the hooks around the loop
    List arguments;
    Dict keywords;
    BLOCKSMITH_FIELDS(hook, dry, part, recalls, keeps, sparse(environment), directory, sparse(recipe), packages,
                      arguments, keywords)
};

/// For a process of its own. The result is an EasyconfigValues.
struct ReadEasyconfig {
    static constexpr std::string_view tag = "read_easyconfig";
    std::string file, text;
    bool dry = false;
    Dict constants;
    Strings parameters;  ///< all names of the core's
    BLOCKSMITH_FIELDS(file, text, dry, constants, parameters)
};

/// As in recipe::PythonReading.
struct EasyconfigValues {
    std::string literals;
    std::map<std::string, int> variables;
    BLOCKSMITH_FIELDS(literals, variables)
};

/// A dependency as EasyBuild has it once it is parsed.
struct ParsedDependency {
    std::string name, version, versionsuffix;
    recipe::ToolchainName toolchain;
    std::string full_mod_name, short_mod_name;
    bool build_only = false, external_module = false, hidden = false, system = false, filtered = false;
    BLOCKSMITH_FIELDS(name, version, versionsuffix, toolchain, full_mod_name, short_mod_name, build_only,
                      external_module, hidden, system, filtered)
};

/// A site's toolchains and naming schemes, in a process of their own.
struct LoadClasses {
    static constexpr std::string_view tag = "load_classes";
    Strings toolchain_files, scheme_files;
    std::string scheme = "EasyBuildMNS";
    BLOCKSMITH_FIELDS(toolchain_files, scheme_files, scheme)
};

struct NameModule {
    static constexpr std::string_view tag = "name_module";
    std::string file, other_name;
    Dict parameters;  ///< the others are asked for
    std::vector<ParsedDependency> compilers;
    std::optional<ParsedDependency> mpi;
    BLOCKSMITH_FIELDS(file, other_name, parameters, compilers, mpi)
};

using Request = std::variant<ReadEasyconfig, LoadClasses, NameModule, Load, BeginPackage, Call>;

/// What one function of the site did.
struct Edit {
    std::string function;
    Position position;
    Dict parameters;
    std::map<std::string, Dict> part_parameters;  ///< by Call::part
    std::map<std::string, bool> dependencies;     ///< added to an easyblock's `deps`, or taken from it
    Assignments environment, initial_environment;
    Assignments options;    ///< by EasyBuild's names, as they would be typed
    Assignments directory;  ///< `path`, if it went to another
    Strings acts;           ///< on files, and commands
    BLOCKSMITH_FIELDS(function, flat(position), parameters, part_parameters, dependencies, environment,
                      initial_environment, options, directory, acts)

    std::string author() const { return "hook " + function; }
};

/// `needs_build`: a dry call came to something that it must not do.
enum class Cause { raised, lacking, needs_build };
BLOCKSMITH_ENUM(Cause, raised, lacking, needs_build)

struct Failure {
    Cause cause = Cause::raised;
    std::string message;
    Position position;
    BLOCKSMITH_FIELDS(cause, message, flat(position))
};

struct Reply {
    std::vector<Edit> edits;
    std::optional<Failure> failure;
    std::string output;  ///< what it printed
    Strings log;
    Value result;
    bool imports = false;  ///< by now, the hooks have imported other files of the site
    BLOCKSMITH_FIELDS(edits, failure, output, log, result, imports)
};

// clang-format off
enum class Ask {
    option, places, host, easyblock, config_guess, hierarchy,  // about the site
    toolchain_catalog,
    default_, toolchain, template_,                               // about a recipe
    unit, parameter, parameter_names, expand, dependencies,       // about a build
};
// clang-format on
BLOCKSMITH_ENUM(Ask, option, places, host, easyblock, config_guess, hierarchy, toolchain_catalog, default_, toolchain,
                template_, unit, parameter, parameter_names, expand, dependencies)

struct Query {
    struct Recipe {
        std::string name, version, easyblock;
        recipe::ToolchainName toolchain;
        BLOCKSMITH_FIELDS(name, version, easyblock, toolchain)
    };

    std::optional<Ask> ask;  ///< nothing if the line is a reply
    std::string name;
    std::string part;  ///< as in Call
    Recipe recipe;
    BLOCKSMITH_FIELDS(ask, name, part, recipe)
};

}  // namespace blocksmith::bridge
