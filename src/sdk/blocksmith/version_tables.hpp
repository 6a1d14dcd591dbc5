#pragma once

#include <blocksmith/value.hpp>
#include <blocksmith/version.hpp>

namespace blocksmith {

/// At most `count` parts of a version, without what follows a dash: "11.3" for "11.3.1" and 2.
std::string short_version(std::string_view version, std::size_t count = 2);

/// by_version() for a table from Context::data(): the first row whose `versions` hold the version, or none.
Value row_for(const Value& rows, std::string_view version);
template <class Row, class = decltype(Row::versions)>
std::optional<Row> row_for(const std::vector<Row>& rows, std::string_view version) {
    for (const Row& row : rows) {
        if (version_in(version, row.versions)) return row;
    }
    return std::nullopt;
}

}  // namespace blocksmith
