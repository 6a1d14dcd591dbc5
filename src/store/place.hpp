#pragma once

#include "settings/settings.hpp"

#include <blocksmith/text.hpp>

namespace blocksmith::store {

/// Where the files of one install are.
struct Place {
    std::string software_path;
    std::string install_dir;
    std::string module_file;
    std::string class_link;  ///< the link to the module file in its class's folder; may be empty
    std::string locks_dir;   ///< where EasyBuild keeps its locks; empty for the usual place

    /// Holds the record, the manifest, the log and the recipe.
    std::string record_dir() const { return join_path(install_dir, ".blocksmith"); }
    /// The path, without an extension, of its lock and its journal.
    std::string state_stem() const;
};

Place place_of(const Settings& settings, const std::string& install_subdir, const std::string& module,
               const std::string& module_class = {});

/// Whether either tool has made the folder.
bool is_install(const std::string& folder);

/// Holds the locks and journals of an install tree.
std::string state_dir(const std::string& software_path);

/// Removes `folder` and those above it, below `top`, while they are empty.
void prune_empty(std::string folder, const std::string& top);

}  // namespace blocksmith::store
