#pragma once

#include <blocksmith/fields.hpp>

namespace blocksmith::rules {

/// What people know a source, patch or dependency by, where a recipe writes it as a table.
struct NamedItem {
    Value name, filename, external, version, versionsuffix;
    BLOCKSMITH_FIELDS(name, filename, external, version, versionsuffix)

    static NamedItem of(const Value& item) { return item.is_dict() ? decode<NamedItem>(item) : NamedItem(); }
};

}  // namespace blocksmith::rules
