#pragma once

#include "needs/needs.hpp"
#include "store/place.hpp"
#include "suites/results.hpp"

// What an install keeps about itself; docs/details/formats.md describes the format. `others` holds the keys of later
// releases, which a record that is written again must not lose.

namespace blocksmith::store {

constexpr int record_format = 1;

/// A file that a build has fetched.
struct RecordedSource {
    std::string path;
    std::string sha256;
    std::string url;  ///< empty if it was not downloaded
    bool verified = false;
    std::string name;
    std::optional<std::string> role;  ///< as the easyblock gave it
    Value git_config;
    Dict others;
    BLOCKSMITH_FIELDS(path, sha256, url, verified, name, role, sparse(git_config), rest(others))

    bool operator==(const RecordedSource& other) const { return encode(*this) == encode(other); }
    bool is_source() const { return role == "source"; }
    bool is_patch() const { return role == "patch"; }
};

struct RecordedProbe {
    /// What `verify` needs to repeat it.
    struct Run {
        std::string command;
        Dict env;
        std::optional<std::string> input;
        BLOCKSMITH_FIELDS(command, env, input)
    };

    suites::Probe result;
    std::optional<Run> run;  ///< nothing if it cannot run on any node
    Dict others;
    BLOCKSMITH_FIELDS(flat(result), flat(run), rest(others))
};

/// An easyblock that plans a package. Those of EasyBuild have only a name.
struct EasyblockUse {
    std::string name;
    std::optional<std::string> versions;
    std::optional<std::string> plugin;
    Dict others;
    BLOCKSMITH_FIELDS(name, sparse(versions), sparse(plugin), rest(others))
};

struct Record {
    struct Recipe {
        std::string file;
        Dict parameters;    ///< after the rules
        Strings variables;  ///< the names of the environment variables that it read
        Dict others;
        BLOCKSMITH_FIELDS(file, parameters, sparse(variables), rest(others))
    };
    /// Digests of what it was made from.
    struct Inputs {
        std::string recipe;
        Dict parameters;
        Dict rules;
        Dict plugins;                   ///< the site's, by the name of the file
        Dict easyblocks;                ///< the names that were looked up, each with a version of the software
        std::string hooks_file, hooks;  ///< a hooks.py, and what its step hooks did
        Dict others;
        BLOCKSMITH_FIELDS(recipe, parameters, rules, plugins, easyblocks, sparse(hooks_file), sparse(hooks),
                          rest(others))
    };
    /// A component or an extension.
    struct Part {
        std::string name;
        std::string version;
        Dict others;
        BLOCKSMITH_FIELDS(name, version, rest(others))
    };
    /// A later partial build.
    struct Update {
        std::string time;
        std::string blocksmith;
        Strings options;
        Dict others;
        BLOCKSMITH_FIELDS(time, blocksmith, options, rest(others))
    };
    /// What tells this build from other builds of its module, and which builds of other modules it used.
    struct Lineage {
        std::string id;     ///< a rebuild from the same inputs keeps it
        std::string since;  ///< when it replaced a build with another id; empty if it never did
        Dict settings;      ///< those that a rebuild needs, unless they were at their defaults
        std::map<std::string, std::string> built_against;  ///< the id of each module that the build loaded
        Dict others;
        BLOCKSMITH_FIELDS(id, sparse(since), settings, built_against, rest(others))
    };
    /// Where software and modules go.
    struct Tree {
        std::string software_path, modules_path;
        BLOCKSMITH_FIELDS(software_path, modules_path)
        bool operator==(const Tree&) const = default;
    };
    /// What a build cache needs to know, and only a build can tell.
    struct Caching {
        std::string key;  ///< of the facts
        std::string why_no_key;
        std::map<std::string, std::string> facts;
        bool is_prebuilt = false;  ///< nothing was compiled
        Strings features;          ///< of the processor, as far as compiled code may use them
        Tree tree;
        std::string modulefile;
        Dict others;
        BLOCKSMITH_FIELDS(sparse(key), sparse(why_no_key), sparse(facts), sparse(is_prebuilt), sparse(features), tree,
                          sparse(modulefile), rest(others))
    };
    /// It came from a build cache. `host`, `tests` and the log are of its build, and `probes` of its restore.
    struct Restore {
        std::string from, signer;
        std::string built, built_in;  ///< the time and the prefix
        Value host;                   ///< where it was checked again
        Dict others;
        BLOCKSMITH_FIELDS(from, signer, built, built_in, host, rest(others))
    };
    /// EasyBuild built it. The record is from the easyconfig that it kept, and from the files as they were at `time`.
    struct Adoption {
        std::string time;
        Strings runs;        ///< of EasyBuild, by the names of their logs
        std::string unread;  ///< why `inputs` has no digests of parameters
        Strings added;       ///< the files that the site had put there by then
        Strings doubtful;    ///< those that it may have
        Dict others;
        BLOCKSMITH_FIELDS(time, runs, sparse(unread), sparse(added), sparse(doubtful), rest(others))
    };

    int format = record_format;
    std::string module;
    Strings modulefiles;
    std::string name;
    std::string version;
    std::string toolchain;
    std::string moduleclass = "base";
    std::string homepage;
    std::string blocksmith;
    std::string installed;
    double seconds = 0;
    Strings options;
    Recipe recipe;
    Inputs inputs;
    std::vector<RecordedSource> sources;
    std::vector<EasyblockUse> easyblocks;
    std::vector<Part> components;
    std::vector<Part> extensions;
    Strings dependencies;
    Strings builddependencies;
    std::optional<Lineage> lineage;  ///< nothing from 0.1.0, or if it was adopted later
    // These four are for people and scripts, so they stay as the release of the day wrote them.
    Value host;
    List decisions;
    List findings;
    Value tests;
    std::vector<RecordedProbe> probes;
    std::string folder;  ///< under the software's folder
    std::optional<Strings> linked_installs;
    std::int64_t files = 0;
    std::int64_t bytes = 0;
    std::vector<Update> updates;
    std::optional<Caching> cache;
    std::optional<Restore> restored;
    std::optional<Adoption> adopted;
    std::optional<needs::Needs> needs;
    Dict others;
    BLOCKSMITH_FIELDS(format, module, modulefiles, name, version, toolchain, moduleclass, homepage, blocksmith,
                      installed, seconds, options, recipe, inputs, sources, easyblocks, components, extensions,
                      dependencies, builddependencies, sparse(lineage), host, decisions, findings, tests, probes,
                      sparse(folder), sparse(linked_installs), files, bytes, sparse(updates), sparse(cache),
                      sparse(restored), sparse(adopted), sparse(needs), rest(others))
};

/// What a listing needs of a record. Thousands of whole ones would not fit in memory.
struct RecordSummary {
    struct Adoption {
        std::string time;
        BLOCKSMITH_FIELDS(time)
    };

    std::string module;
    std::string folder;
    std::string moduleclass = "base";
    std::string installed;
    std::int64_t files = 0;
    std::int64_t bytes = 0;
    double seconds = 0;
    Strings dependencies;
    Strings builddependencies;
    std::optional<Strings> linked_installs;
    Strings modulefiles;
    std::optional<Adoption> adopted;
    BLOCKSMITH_FIELDS(module, folder, moduleclass, installed, files, bytes, seconds, dependencies, builddependencies,
                      linked_installs, modulefiles, adopted)
};

/// With this, `verify` needs neither the recipe nor the easyblocks and rules of the day.
struct SanityCheck {
    int format = record_format;
    // The build's folders, as the actions name them.
    std::string work_dir;
    std::optional<std::string> build_dir;  ///< nothing if that was the install's
    std::string data_dir;
    List actions;      ///< encoded, since a later release may have more kinds
    Strings not_kept;  ///< the checks of the build that are not among them, each with the reason
    BLOCKSMITH_FIELDS(required(format), work_dir, build_dir, data_dir, actions, sparse(not_kept))
};

inline std::string sanity_check_file(const Place& place) {
    return place.record_dir() + "/sanity-check.json";
}

/// Completes `record` and writes it, with a manifest of the install's files and an SPDX document.
void write_record(const Place& place, Record record);
/// The same into another directory. Returns it as completed.
Record write_record_to(const std::string& directory, const Place& place, Record record);
/// For a record that was read and edited while the install's files stayed as they were.
void replace_record(const Place& place, const Record& record);
/// Nothing for an install that has none, such as EasyBuild's until it is adopted. Throws Error if it is damaged or too
/// new.
std::optional<Record> read_record(const Place& place);
std::optional<RecordSummary> read_summary(const Place& place);
/// None if the record is damaged, since a rebuild is the cure for that.
Strings recorded_modulefiles(const Place& place);
/// Nothing for an install of EasyBuild's or of 0.1.0, or if the record is damaged.
std::optional<needs::Needs> recorded_needs(const Place& place);

/// As an SPDX 2.3 document: what the install holds, what it was made from, and what it needs.
Value spdx_document(const Record& record);

/// For logs: appends `from` to `to` with gzip, in constant memory.
void compress_file(const std::string& from, const std::string& to);

/// The other installs of the tree that this one's files need with no module loaded: through an RPATH, a symbolic link
/// or a #! line. Each is a path under the software's folder, such as "zlib/1.3".
Strings linked_installs(const Place& place);

}  // namespace blocksmith::store
