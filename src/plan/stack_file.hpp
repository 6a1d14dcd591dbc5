#pragma once

#include "settings/installation.hpp"
#include "settings/settings.hpp"
#include "system/errors.hpp"

namespace blocksmith::plan {

struct StackEntry {
    std::string name;  ///< of a recipe, as it is written
    Position position;
    Settings settings;  ///< the run's, and over them the entry's options
};

struct StackFile {
    std::vector<StackEntry> entries;
    Findings findings;  ///< about what has no effect
};

/// Whether it ends in .yml or .yaml.
bool is_stack_file(std::string_view path);
/// Reads EasyBuild's easystack format. Throws an input error for a file that is none. A wrong entry or option, also
/// one that we lack or that holds for a whole run, goes to `errors` and is left out.
StackFile read_stack_file(const std::string& path, const Settings& settings, const Installation& installation,
                          Errors& errors);
/// Whether an entry's option gave the setting its value.
bool is_from_entry(const Settings& settings, std::string_view name);

}  // namespace blocksmith::plan
