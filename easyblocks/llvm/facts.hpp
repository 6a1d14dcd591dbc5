#pragma once

#include <blocksmith/facts.hpp>

// configs/compatibility/llvm.toml, which says what the keys mean.

namespace llvm {

using blocksmith::Strings;

/// Which versions and stages a row is for.
struct Scope {
    std::string versions;
    Strings when, unless;
    BLOCKSMITH_FIELDS(versions, when, unless)
};

struct ExperimentalTargets {
    Scope scope;
    Strings targets;
    BLOCKSMITH_FIELDS(flat(scope), required(targets))
};

struct Devices {
    Scope scope;
    Strings names;
    BLOCKSMITH_FIELDS(flat(scope), required(names))
};

struct CMakeOptions {
    Scope scope;
    std::string why;
    Strings on, off;
    blocksmith::VariableTable set, follow;
    BLOCKSMITH_FIELDS(flat(scope), why, on, off, set, follow)
};

struct Installed {
    Scope scope;
    Strings bin, lib, runtime, files, directories, commands;
    BLOCKSMITH_FIELDS(flat(scope), bin, lib, runtime, files, directories, commands)
};

struct Excluded {
    Scope scope;
    Strings tests;
    std::string why;
    BLOCKSMITH_FIELDS(flat(scope), required(tests), required(why))
};

struct Triples {
    std::string triple;
    Strings aliases;
    BLOCKSMITH_FIELDS(required(triple), aliases)
};

struct Facts {
    Strings targets;
    std::map<std::string, Triples> architectures;
    std::vector<ExperimentalTargets> experimental_targets;
    std::vector<Devices> devices;
    std::vector<CMakeOptions> options;
    std::vector<Installed> installed;
    std::vector<Excluded> excluded;
    BLOCKSMITH_FIELDS(required(targets), required(architectures), required(experimental_targets), required(devices),
                      required(options), required(installed), required(excluded))
};

}  // namespace llvm
