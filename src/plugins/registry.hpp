#pragma once

#include "plugins/catalog.hpp"
#include "plugins/compile.hpp"
#include "plugins/library.hpp"

namespace blocksmith::plugins {

struct Hook {
    std::string name;
    std::size_t library = 0;
    std::size_t index = 0;
    Strings steps;  ///< none: all
};

/// The plugins. Only a worker loads any.
struct Registry {
    std::vector<Library> libraries;
    /// A shipped easyblock has only what its outline says, until complete() is called for it.
    mutable Catalog catalog;
    std::vector<Hook> hooks;
    Dict python_easyblocks;  ///< the site's, by name, each with its file: see missing_easyblock.hpp

    /// A .so, or a C++ file that is compiled first. Throws an input error.
    void load(const std::string& file, bool from_site, const CompileOptions& options);
    /// Adds a shipped plugin by its outline, and loads it when it is needed. False if it has none.
    bool add_outline(const std::string& file);
    /// Loads the plugin of an easyblock, if that has not happened yet. Throws an input error.
    void complete(const Block& block) const;
    const Catalog& whole_catalog() const;
    /// The step's actions as the hook leaves them.
    List call_hook(const Hook& hook, const std::string& step, List actions, const Answerer& answer) const;

private:
    void add(Library library, const PluginManifest& manifest, bool from_site);
};

bool is_plugin_file(std::string_view path);
/// The plugins that files, folders and shell patterns name. Throws an input error for one that names none.
Strings find_plugins(const Strings& places);
/// The .py files among them.
Strings find_python_files(const Strings& places);

}  // namespace blocksmith::plugins
