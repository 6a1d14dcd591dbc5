#pragma once

#include <blocksmith/abi.h>
#include <blocksmith/value.hpp>

#include <functional>

namespace blocksmith::plugins {

/// Answers a plugin's query, in JSON. What it throws ends the plugin's call, and is thrown again on our side.
using Answerer = std::function<std::string(const Value& query)>;

/// A plugin: the engine's side of the C ABI. It is never unloaded.
class Library {
public:
    /// `origin` is the file that the user named: the source, for a compiled one. Throws an input error.
    Library(const std::string& path, std::string origin);
    /// This one is loaded at its first call.
    explicit Library(std::string path) : origin_(std::move(path)) {}

    bool is_loaded() const { return table_ != nullptr; }
    const std::string& origin() const { return origin_; }
    /// Throws Error if the plugin replies with one; `caller` names the easyblock or hook for that.
    Value call(const Value& message, const Answerer& answer, const std::string& caller) const;

private:
    std::string origin_;
    mutable const blocksmith_plugin* table_ = nullptr;
};

}  // namespace blocksmith::plugins
