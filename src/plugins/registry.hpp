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

/// The loaded plugins. Only a worker has one.
struct Registry {
    std::vector<Library> libraries;
    Catalog catalog;
    std::vector<Hook> hooks;
    Dict python_easyblocks;  ///< the site's, by name, each with its file: see missing_easyblock.hpp

    /// A .so, or a C++ file that is compiled first. Throws an input error.
    void load(const std::string& file, bool from_site, const CompileOptions& options);
    /// The step's actions as the hook leaves them.
    List call_hook(const Hook& hook, const std::string& step, List actions, const Answerer& answer) const;
};

bool is_plugin_file(std::string_view path);
/// The plugins that files, folders and shell patterns name. Throws an input error for one that names none.
Strings find_plugins(const Strings& places);
/// The .py files among them.
Strings find_python_files(const Strings& places);

}  // namespace blocksmith::plugins
