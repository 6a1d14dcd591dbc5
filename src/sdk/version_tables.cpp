#include <blocksmith/text.hpp>
#include <blocksmith/version.hpp>
#include <blocksmith/version_tables.hpp>

#include <algorithm>

namespace blocksmith {

std::string short_version(std::string_view version, std::size_t count) {
    Strings parts = split(version.substr(0, version.find('-')), '.');
    parts.resize(std::min(count, parts.size()));
    return join(parts, ".");
}

Value row_for(const Value& rows, std::string_view version) {
    for (const Value& row : rows.items()) {
        if (version_in(version, row["versions"].text_or())) return row;
    }
    return {};
}

}  // namespace blocksmith
