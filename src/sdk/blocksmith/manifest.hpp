#pragma once

#include <blocksmith/fields.hpp>

// What a plugin declares to the engine. Easyblock and Plugin fill it in.

namespace blocksmith {

struct ParameterDeclaration {
    std::string name;
    std::string type;  ///< text, bool, integer, list, texts, table or any, or several joined by "|"
    Value default_;
    std::string help;
    bool required = false;
    bool shell = false;  ///< its text goes into a command
    BLOCKSMITH_FIELDS(fields::required(name), fields::required(type), default_, help, sparse(required), sparse(shell))
};

struct EasyblockDeclaration {
    std::string name;
    std::string summary;
    bool generic = false;
    Strings aliases;
    std::string versions;
    Strings extends;
    Strings steps;
    Strings decisions;
    std::vector<ParameterDeclaration> parameters;
    BLOCKSMITH_FIELDS(required(name), summary, generic, aliases, versions, extends, steps, decisions, parameters)
};

struct HookDeclaration {
    std::string name;
    Strings steps;  ///< none: all
    BLOCKSMITH_FIELDS(required(name), steps)
};

inline constexpr int plugin_protocol = 1;

struct PluginManifest {
    int protocol = plugin_protocol;
    std::vector<EasyblockDeclaration> easyblocks;
    std::vector<HookDeclaration> hooks;
    BLOCKSMITH_FIELDS(protocol, easyblocks, hooks)
};

}  // namespace blocksmith
