#pragma once

#include "sources/download.hpp"

namespace blocksmith::sources {

/// Recipes name Python packages as SERVER/packages/source/<letter>/<project>/<file>, but many files are only found
/// through the server's simple index. This is that page for such a URL, and nothing for any other.
std::optional<std::string> python_index_url(const std::string& url);

/// Where the index page says that the file is.
std::optional<std::string> find_in_python_index(std::string_view page, const std::string& index_url,
                                                const std::string& file);

}  // namespace blocksmith::sources
