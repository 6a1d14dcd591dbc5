#pragma once

// What an easyblock or hook may ask the engine, as docs/plugin-protocol.md describes it.

#include "engine/actions/looks.hpp"
#include "system/finding.hpp"

namespace blocksmith::engine::query {

using action::Tag;

// clang-format off
struct OfName { std::string name; BLOCKSMITH_FIELDS(required(name)) };
struct Setting : OfName { static constexpr Tag tag = "setting"; };
struct Data : OfName { static constexpr Tag tag = "data"; };
struct Variable : OfName { static constexpr Tag tag = "variable"; };
struct Unit { static constexpr Tag tag = "unit"; };
struct Sources { static constexpr Tag tag = "sources"; };
struct Toolchain { static constexpr Tag tag = "toolchain"; };
struct ToolchainVariables { static constexpr Tag tag = "toolchain_variables"; };
struct Host { static constexpr Tag tag = "host"; };
struct Expand { static constexpr Tag tag = "expand"; Value text; BLOCKSMITH_FIELDS(text) };
struct ParseToml { static constexpr Tag tag = "parse_toml"; std::string text; BLOCKSMITH_FIELDS(required(text)) };
struct Result { static constexpr Tag tag = "result"; std::string id; BLOCKSMITH_FIELDS(required(id)) };
// clang-format on

struct Parameter {
    static constexpr Tag tag = "parameter";
    std::string name;
    bool raw = false;
    BLOCKSMITH_FIELDS(required(name), raw)
};

struct Dependencies {
    static constexpr Tag tag = "dependencies";
    std::optional<std::string> name;
    BLOCKSMITH_FIELDS(name)
};

struct Eula {
    static constexpr Tag tag = "eula";
    std::string name, link;
    BLOCKSMITH_FIELDS(required(name), link)
};

struct Matches {
    static constexpr Tag tag = "matches";
    std::string pattern, text;
    BLOCKSMITH_FIELDS(required(pattern), required(text))
};

struct Record {
    static constexpr Tag tag = "record";
    std::string subject, why, source;
    Value value;
    BLOCKSMITH_FIELDS(required(subject), value, why, source)
};

struct Report {
    static constexpr Tag tag = "report";
    Severity severity = Severity::error;
    std::string id, message, parameter;
    BLOCKSMITH_FIELDS(severity, id, message, parameter)
};

/// The most frequent first.
using Kind = std::variant<Parameter, Unit, Dependencies, Record, Toolchain, Variable, Expand, Setting, Data, Host,
                          Sources, ToolchainVariables, Eula, Matches, ParseToml, Result, Report, look::FileType,
                          look::ReadFile, look::Glob, look::Which, look::Output>;

/// To name a query that is none of these.
struct Unknown {
    std::string ask;
    BLOCKSMITH_FIELDS(ask)
};

}  // namespace blocksmith::engine::query
