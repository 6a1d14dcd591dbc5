#pragma once

#include "plugins/catalog.hpp"

#include <optional>

namespace blocksmith::plugins {

/// The classes of the site's Python easyblocks, each with its file. Only EasyBuild can run them.
Dict python_easyblocks(const Strings& places);

/// An easyblock that EasyBuild would use, and that no plugin provides.
struct Lack {
    std::string easyblock;
    std::string python_file;  ///< if it is the site's own
};

/// What a package, component or extension asks for.
struct Wanted {
    std::string easyblock;  ///< as the recipe names it; may be empty
    std::string software;
    std::string version;
    std::string default_easyblock;  ///< the bundle's, for when neither of those gives one
};

/// Nothing if a plugin serves it. A Python easyblock wins over ours, also where ours only extends the one of its name.
std::optional<Lack> lack_of(const Wanted& wanted, const Catalog& catalog, const Dict& python);

}  // namespace blocksmith::plugins
